extends SceneTree
## Plays each staged crash offline, without the hand-over and with it, and prints the outcomes.

const CrashFigures := preload("res://addons/vehicle_replica/test_kit/crash_figures.gd")
const Crashes := preload("res://addons/vehicle_replica/test_kit/crashes.gd")
const Footprint := preload("res://addons/vehicle_replica/test_kit/footprint.gd")
const Replication := preload("res://addons/vehicle_replica/test_kit/replication.gd")
const Run := preload("res://addons/vehicle_replica/test_kit/run.gd")
const Settings := preload("res://demo/settings.gd")
const StagedCrash := preload("res://demo/activities/staged_crash.gd")

const ROW := "%-16s | %8s %13s %10s | %13s %10s"
const INTRODUCTION := """
Each crash is played three times: offline in one world, then with each vehicle on a peer of its
own, first without and then with the hand-over, which lets local physics take over in a collision.

Link: %d ms round trip, each delay varied by %d%%, %d%% of packets lost. Physics: %s.
"""
const LEGEND := """
Travel:        the furthest that any vehicle moves in the second after the impact.
Outcome error: the furthest that any vehicle then is, on its driver's screen, from where it is
               offline. At 0 m, the network has made no difference."""

var _settings := Settings.new()


func _initialize() -> void:
	await process_frame
	var engine: String = ProjectSettings.get_setting("physics/3d/physics_engine")
	var link := [_settings.round_trip_ms, _settings.jitter * 100.0, _settings.loss * 100.0]
	print(INTRODUCTION % (link + [engine]))
	print("%-16s | %-33s | %s" % ["", "Travel", "Outcome error"])
	print(ROW % ["Crash", "offline", "no hand-over", "hand-over", "no hand-over", "hand-over"])
	print("%s+%s+%s" % ["-".repeat(17), "-".repeat(35), "-".repeat(25)])
	for kind in Crashes.KINDS:
		await _report(kind)
	print(LEGEND)
	quit()


func _report(kind: String) -> void:
	var offline := await _play(kind, null)
	var without := await _play(kind, Replication.new("no_hand_over"))
	var with := await _play(kind, Replication.new())
	var cells: Array[String] = [StagedCrash.title_of(kind)]
	for run: Run in [offline, without, with]:
		cells.append("%.1f m" % _travel(run, CrashFigures.impact_time(offline)))
	for run: Run in [without, with]:
		cells.append("%.2f m" % CrashFigures.outcome_error(run, offline))
	print(ROW % cells)
	for run: Run in [offline, without, with]:
		run.free()


## Returns the finished run, out of the tree.
func _play(kind: String, replication: Replication) -> Run:
	var run := Run.new(Crashes.scenario(kind), replication)
	_settings.apply_to_link(run.stage.link)
	root.add_child(run)
	await run.play()
	root.remove_child(run)
	return run


func _travel(run: Run, impact: float) -> float:
	var furthest := 0.0
	for actor in run.scenario.actors.size():
		var from := run.track(actor).pose_at(impact).origin
		var to := run.track(actor).pose_at(impact + CrashFigures.OUTCOME_AFTER).origin
		furthest = maxf(furthest, Footprint.flat(to - from).length())
	return furthest
