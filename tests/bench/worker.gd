extends SceneTree
## Plays the job in the JSON file that is its first argument, and writes the results to its second.

const Contacts := preload("contacts.gd")
const CrashFigures := preload("res://addons/vehicle_replica/test_kit/crash_figures.gd")
const Crashes := preload("res://addons/vehicle_replica/test_kit/crashes.gd")
const Drives := preload("res://addons/vehicle_replica/test_kit/drives.gd")
const FollowFigures := preload("res://addons/vehicle_replica/test_kit/follow_figures.gd")
const Lines := preload("lines.gd")
const LookFigures := preload("res://addons/vehicle_replica/test_kit/look_figures.gd")
const Races := preload("races.gd")
const Replication := preload("res://addons/vehicle_replica/test_kit/replication.gd")
const Run := preload("res://addons/vehicle_replica/test_kit/run.gd")
const Scenario := preload("res://addons/vehicle_replica/test_kit/scenario.gd")
const Track := preload("res://addons/vehicle_replica/test_kit/track.gd")

const DRIVE_SEEDS := 3
const MAX_PLOT_POINTS := 1500

var _job: Dictionary
var _results := {"drives": [], "crashes": []}


func _initialize() -> void:
	await process_frame
	_job = JSON.parse_string(FileAccess.get_file_as_string(OS.get_cmdline_user_args()[0]))
	if _job.drives:
		for kind in Drives.KINDS:
			await _drive(kind, Drives.scenario(kind, int(_job.first_seed)), DRIVE_SEEDS)
		if _job.trace:
			await _drive("trace", Drives.recorded(_job.trace), 1)
	for index in int(_job.runs):
		await _crash(index)
		if (index + 1) % 26 == 0:
			print("%s: %d of %d crashes" % [_job.engine, index + 1, _job.runs])
	var races := Races.new(_job, _play)
	_results.races = await races.measure()
	var lines := Lines.new(_job, _play)
	_results.lines = await lines.measure()
	var contacts := Contacts.new(_job, _play)
	_results.contacts = await contacts.measure()
	var file := FileAccess.open(OS.get_cmdline_user_args()[1], FileAccess.WRITE)
	file.store_string(JSON.stringify(_results))
	file.close()
	quit()


func _drive(kind: String, drive: Scenario, seeds: int) -> void:
	for method: String in _job.methods:
		for round_trip: float in _job.round_trips:
			for index in seeds:
				var run := await _play(drive, method, round_trip, int(_job.first_seed) + index)
				var figures := FollowFigures.new(run.track(0, 2), run.track(0))
				var result := _label(kind, method, round_trip)
				result.gap = figures.gap()
				result.worst_gap = figures.worst_gap()
				result.clock_error = run.clock_error()
				result.ripple = figures.ripple()
				result.angle = figures.angle()
				var look := LookFigures.new(run.track(0, 2), run.track(0))
				result.merge({"slide": look.slide, "turning": look.turning, "wag": look.wag})
				result.height = figures.worst_height()
				result.bytes = run.stage.link.get_bytes_sent(1) / run.elapsed()
				if index == 0:
					result.paths = [_path(run.track(0), 1.0), _path(run.track(0, 2), 1.0)]
					result.gaps = _thin(Array(figures.gaps))
				result.seconds = drive.duration - 1.0
				_results.drives.append(result)
				run.free()


func _crash(index: int) -> void:
	var kinds := Crashes.KINDS.size()
	var kind := Crashes.KINDS[index % kinds]
	var crash_seed := int(_job.first_seed) + index
	for mode in Crashes.MODES:
		var crash := Crashes.scenario(kind, mode, crash_seed)
		var reference := await _play(crash, "", 0.0, 0)
		var nudged := await _play(Crashes.nudged(kind, mode, crash_seed), "", 0.0, 0)
		for method: String in _job.methods:
			if method != _job.methods[0] and index >= _job.baseline_runs:
				continue
			for round_trip: float in _job.round_trips:
				var run := await _play(crash, method, round_trip, hash([crash_seed, mode]))
				var result := _label(kind, method, round_trip)
				result.merge({"mode": mode, "seed": crash_seed})
				result.floor = CrashFigures.outcome_error(nudged, reference)
				result.outcome = CrashFigures.outcome_error(run, reference)
				result.disagreement = CrashFigures.disagreement(run, reference)
				result.clock_error = run.clock_error()
				result.energy = CrashFigures.energy_gain(run, reference)
				result.slide = CrashFigures.slide(run, reference)
				result.missed = CrashFigures.missed(run, reference)
				if index < kinds and mode == "steady":
					result.paths = _paths(run)
					result.reference_paths = _paths(reference)
				_results.crashes.append(result)
				run.free()
		reference.free()
		nudged.free()


## Plays a scenario, and takes it out of the tree so that it costs no more time. [param prepare] is
## called with the run before it starts.
func _play(
	scenario: Scenario,
	method: String,
	round_trip: float,
	run_seed: int,
	prepare: Callable = Callable()
) -> Run:
	var replication := Replication.new(method) if method else null
	if replication:
		replication.overrides.assign(_job.overrides)
	var run := Run.new(scenario, replication, round_trip, run_seed)
	if prepare:
		prepare.call(run)
	await run.play_in(root)
	return run


func _label(kind: String, method: String, round_trip: float) -> Dictionary:
	return {"engine": _job.engine, "kind": kind, "method": method, "round_trip": int(round_trip)}


func _paths(run: Run) -> Array:
	var from := run.scenario.impact_time - 0.4
	return range(run.scenario.actors.size()).map(
		func(at: int) -> Array: return _path(run.track(at), from)
	)


func _path(track: Track, from: float) -> Array:
	var poses := _thin(track.poses.slice(track.index_at(from)))
	return poses.map(func(pose: Transform3D) -> Array: return [pose.origin.x, pose.origin.z])


func _thin(values: Array) -> Array:
	return values.slice(0, values.size(), ceili(values.size() / float(MAX_PLOT_POINTS)))
