extends "res://kit_case.gd"

const THREADED = true


func test_a_crash_with_physics_on_its_own_thread():
	var setting = "physics/3d/run_on_separate_thread"
	check(ProjectSettings.get_setting_with_override(setting), "physics has no thread")
	var crash = Crashes.scenario("head_on")
	var reference = await play(crash, "")
	check_less(CrashFigures.outcome_error(await play(crash), reference), 1.0, "outcome error")
