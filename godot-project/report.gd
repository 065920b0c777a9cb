extends SceneTree
## Plays seeded pack races and crashes with the addon and with Godot's synchronizer, and prints
## their figures. With [code]-- --quick[/code] it plays only a little of each.

const CrashFigures := preload("res://addons/vehicle_replica/test_kit/crash_figures.gd")
const Crashes := preload("res://addons/vehicle_replica/test_kit/crashes.gd")
const FollowFigures := preload("res://addons/vehicle_replica/test_kit/follow_figures.gd")
const RaceFigures := preload("res://addons/vehicle_replica/test_kit/race_figures.gd")
const Races := preload("res://addons/vehicle_replica/test_kit/races.gd")
const Replication := preload("res://addons/vehicle_replica/test_kit/replication.gd")
const Run := preload("res://addons/vehicle_replica/test_kit/run.gd")
const Scenario := preload("res://addons/vehicle_replica/test_kit/scenario.gd")

## The seeds below this are for tuning.
const FIRST_SEED := 1_000_000
const TRACK := "oval"
const CRASH_MODES: Array[String] = ["steady", "evasive"]
## Each row's method of replication, and its round trip in milliseconds.
const ROWS: Array[Array] = [["default", 100.0], ["default", 250.0], ["synchronizer", 100.0]]
const TITLES: Dictionary[String, String] = {
	"default": "Vehicle Replica", "synchronizer": "MultiplayerSynchronizer"
}
const LABEL := "%-23s %10s"
const RACE_CELLS := " | %7s %7s %7s | %8s %9s %11s"
const CRASH_CELLS := " | %7s %7s"
const INTRODUCTION := """
Each vehicle is on a peer of its own. The peers' ticks do not coincide, and their clocks drift.
Each delay is varied by %d%%, and %d%% of packets are lost. Physics: %s. Seeds: from %d."""
const LEGEND := """
Gap:           from a replica to the real car at the same world time, over all replicas and ticks.
99th, 90th:    percentiles.
Spun:          cars that ever point %d degrees off the track's line, or tip over.
Teleports:     how often a replica is put in its place by a jump.
Clock error:   the mean distance of world time from the true time, on a race's worst client.
Outcome error: the furthest that any vehicle is, on its driver's screen, from where it is in the
               same crash offline, 1 s after the impact. At 0 m, the network makes no difference.
Evasive:       the drivers brake and steer in the last third of a second. Steady ones do not."""

var _races := 2
var _racing_time := Races.RACING_TIME
var _crashes := Crashes.KINDS.size() * 4


func _initialize() -> void:
	await process_frame
	if "--quick" in OS.get_cmdline_user_args():
		_races = 1
		_racing_time = 2.0
		_crashes = 2
		print("\nThis is a quick run, too short to judge by.")
	var stage := Run.KitStage.new()
	var engine: String = ProjectSettings.get_setting("physics/3d/physics_engine")
	var link := [roundi(stage.link.jitter * 100.0), roundi(stage.link.loss * 100.0)]
	stage.free()
	print(INTRODUCTION % (link + [engine, FIRST_SEED]))
	await _report_races()
	await _report_crashes()
	print(LEGEND % roundi(rad_to_deg(RaceFigures.SPUN)))
	quit()


func _report_races() -> void:
	var title := "\nPack races: %d of %d s, with %d keyboard drivers on a banked oval\n"
	print(title % [_races, _racing_time, Races.CARS])
	print(LABEL % ["", ""] + " | %-23s |" % "Gap, m")
	var heads := ["mean", "99th", "largest", "Spun", "Teleports", "Clock error"]
	_print_head(RACE_CELLS % heads)
	for row in ROWS:
		print(_label(row) + await _race_cells(row[0], row[1]))


func _race_cells(method: String, round_trip: float) -> String:
	var gaps := PackedFloat64Array()
	var spins := 0
	var teleports := 0
	var clock_error := 0.0
	for race_seed in range(FIRST_SEED, FIRST_SEED + _races):
		var race: Races = Races.scenario(TRACK, race_seed)
		race.duration = Races.COUNTDOWN + _racing_time
		var run := await _play(race, Replication.new(method), round_trip, hash([race_seed, TRACK]))
		var figures := RaceFigures.new(run)
		run.free()
		gaps.append_array(figures.gaps)
		spins += figures.spins
		teleports += figures.teleports
		clock_error += figures.clock_error / _races
	var cells := ["%.2f" % FollowFigures.mean(gaps)] + _percentiles(gaps, [0.99, 1.0])
	cells.append("%d of %d" % [spins, _races * Races.CARS])
	if Replication.new(method).uses_addon():
		return RACE_CELLS % (cells + [teleports, "%.1f ms" % (clock_error * 1000.0)])
	return RACE_CELLS % (cells + ["-", "-"])


func _report_crashes() -> void:
	var kinds := mini(_crashes, Crashes.KINDS.size())
	print("\nCrashes: %d steady and %d evasive, of %d kinds\n" % [_crashes, _crashes, kinds])
	print(LABEL % ["", ""] + " | Outcome error, m")
	print(LABEL % ["", ""] + " | %-15s | %s" % CRASH_MODES)
	_print_head((CRASH_CELLS % ["median", "90th"]).repeat(CRASH_MODES.size()))
	var lines := ROWS.map(_label)
	for mode in CRASH_MODES:
		var errors := await _outcome_errors(mode)
		for row in ROWS.size():
			lines[row] += CRASH_CELLS % _percentiles(errors[row], [0.5, 0.9])
	print("\n".join(lines))


## For each row, the outcome error of each crash.
func _outcome_errors(mode: String) -> Array[PackedFloat64Array]:
	var errors: Array[PackedFloat64Array] = []
	errors.resize(ROWS.size())
	for index in _crashes:
		var crash_seed := FIRST_SEED + index
		var crash := Crashes.scenario(Crashes.KINDS[index % Crashes.KINDS.size()], mode, crash_seed)
		var reference := await _play(crash, null, 0.0, 0)
		for row in ROWS.size():
			var replication := Replication.new(ROWS[row][0])
			var run := await _play(crash, replication, ROWS[row][1], hash([crash_seed, mode]))
			errors[row].append(CrashFigures.outcome_error(run, reference))
			run.free()
		reference.free()
	return errors


## Returns the finished run, out of the tree.
func _play(scenario: Scenario, replication: Replication, round_trip: float, run_seed: int) -> Run:
	var run := Run.new(scenario, replication, round_trip, run_seed)
	await run.play_in(root)
	return run


func _print_head(cells: String) -> void:
	var head := LABEL % ["", "Round trip"] + cells
	print(head)
	print("-".repeat(head.length()))


func _label(row: Array) -> String:
	return LABEL % [TITLES[row[0]], "%d ms" % row[1]]


func _percentiles(values: PackedFloat64Array, shares: Array[float]) -> Array:
	return shares.map(
		func(share: float) -> String: return "%.2f" % FollowFigures.percentile(values, share)
	)
