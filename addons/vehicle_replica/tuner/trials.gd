extends Node
## Plays one of the search's trials, a drive and a crash, with each of several profiles.

const KitCrashFigures := preload("../test_kit/crash_figures.gd")
const KitDrives := preload("../test_kit/drives.gd")
const KitFollowFigures := preload("../test_kit/follow_figures.gd")
const KitLookFigures := preload("../test_kit/look_figures.gd")
const KitManoeuvres := preload("../test_kit/manoeuvres.gd")
const KitReference := preload("../test_kit/reference.gd")
const KitReplication := preload("../test_kit/replication.gd")
const KitRun := preload("../test_kit/run.gd")
const KitScenario := preload("../test_kit/scenario.gd")
const KitVehicle := preload("../test_kit/vehicle.gd")

## Their count shares no factor with that of the modes, so that all pairs come up.
const CRASHES: Array[String] = [
	"t_bone", "rear_end", "oblique", "parked", "offset_head_on", "side_swipe", "shove", "wall"
]
const MODES: Array[String] = ["steady", "evasive", "relayed"]
## Stands for a figure of a run that has blown up.
const WORST := 1000.0

var _vehicle: KitVehicle
var _round_trip_ms: float
var _jitter: float
var _loss: float
var _line: int


## [param options] are the command's.
func _init(vehicle: KitVehicle, options: Dictionary) -> void:
	_vehicle = vehicle
	_round_trip_ms = options.round_trip
	_jitter = options.jitter / 100.0
	_loss = options.loss / 100.0
	_line = options.line


## The reply to the search: the figures for each profile, or a problem.
func play(trial: Dictionary, profiles: Array[ReplicaProfile]) -> Dictionary:
	var index: int = trial.index
	var trial_seed: int = trial.seed
	var drive := _drive(index, trial_seed, trial.rows)
	var kind := CRASHES[index % CRASHES.size()]
	var offline := KitReference.new()
	await offline.play(self, kind, MODES[index % MODES.size()], trial_seed, _vehicle)
	if offline.problem:
		# Its drivers may have swerved clear of each other, or it may be too slow for this kind.
		await offline.play(self, "head_on", "steady", trial_seed, _vehicle)
	if offline.problem:
		return {"problem": "cannot crash %s: %s" % [_vehicle.scene.resource_path, offline.problem]}
	var reference := offline.run
	var crash := reference.scenario
	var results: Array[Dictionary] = []
	for profile in profiles:
		var driven := await _play(drive, profile, trial_seed)
		var crashed := await _play(crash, profile, trial_seed)
		results.append(_figures(driven, crashed, reference))
		driven.free()
		crashed.free()
	reference.free()
	return {"figures": results}


func _drive(index: int, trial_seed: int, rows: Variant) -> KitScenario:
	if rows:
		return KitDrives.recorded(rows, _vehicle.size, _vehicle.mass)
	# Recorded drives take every other trial, which must not starve half of the kinds.
	var kind := KitManoeuvres.KINDS[(index + (index >> 3)) % KitManoeuvres.KINDS.size()]
	return KitManoeuvres.scenario(kind, _vehicle, trial_seed)


func _figures(driven: KitRun, crashed: KitRun, reference: KitRun) -> Dictionary[String, float]:
	var from := driven.measuring_start(0, 2, 1.0 + _round_trip_ms / 1000.0)
	var following := KitFollowFigures.new(driven.track(0, 2), driven.track(0), from)
	var look := KitLookFigures.new(driven.track(0, 2), driven.track(0), from)
	var figures: Dictionary[String, float] = {
		"gap": following.gap(),
		"ripple": following.ripple(),
		"angle": following.angle(),
		"slide": maxf(look.slide, 0.0),
		"turning": absf(look.turning - 1.0),
		"wag": absf(look.wag - 1.0),
		"outcome": KitCrashFigures.outcome_error(crashed, reference),
		"disagreement": KitCrashFigures.disagreement(crashed, reference),
		"crash_slide": KitCrashFigures.slide(crashed, reference),
	}
	for key in figures:
		figures[key] = figures[key] if figures[key] < WORST else WORST
	figures.bytes = driven.stage.link.get_bytes_sent(1) / driven.elapsed()
	return figures


## The run is taken out of the tree, so that it costs no more.
func _play(scenario: KitScenario, profile: ReplicaProfile, run_seed: int) -> KitRun:
	var run := KitRun.new(scenario, KitReplication.new(), _round_trip_ms, run_seed)
	run.replication.profile = profile
	run.stage.link.jitter = _jitter
	run.stage.link.loss = _loss
	run.stage.line = _line
	run.populated.connect(func(peer: KitRun.KitPeer) -> void: peer.network.recording_seconds = 0.0)
	await run.play_in(self)
	return run
