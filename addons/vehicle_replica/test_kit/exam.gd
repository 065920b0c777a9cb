extends Node
## Stages and measures what a [VehicleReplicaTest] asks for.

## The call cannot be carried out. [param problem] gives the cause and the fix.
signal refused(problem: String)

const KitCrashFigures := preload("crash_figures.gd")
const KitCrashes := preload("crashes.gd")
const KitDuelFigures := preload("duel_figures.gd")
const KitDuels := preload("duels.gd")
const KitFollowFigures := preload("follow_figures.gd")
const KitLookFigures := preload("look_figures.gd")
const KitManoeuvres := preload("manoeuvres.gd")
const KitOverlaps := preload("overlaps.gd")
const KitRaceFigures := preload("race_figures.gd")
const KitRaces := preload("races.gd")
const KitReference := preload("reference.gd")
const KitReplication := preload("replication.gd")
const KitRun := preload("run.gd")
const KitScenario := preload("scenario.gd")
const KitSurvey := preload("survey.gd")
const KitVehicle := preload("vehicle.gd")

const RANGES: Dictionary[String, Array] = {
	"round_trip_ms": [0, 1000], "jitter": [0, 1], "loss": [0, 0.5], "peer_count": [2, 16]
}
const OTHER_SETTINGS: Array[String] = ["line", "run_seed", "vehicle_profile", "vehicle_driver"]
const DURATIONS := Vector2(3.0, 3600.0)
const RACE_CARS := Vector2i(2, 16)
## The shares of a vehicle's pace at which a race is tried offline, until the pack gets round.
const RACE_EFFORTS: Array[float] = [0.75, 0.45]
## Below this speed any replica keeps up, in m/s for a car. It goes with the root of the scale.
const SLOWEST_RACE := 5.0
## How many duels are tried offline, until the two touch in one.
const DUEL_ATTEMPTS := 6

var _settings: Dictionary[String, Variant] = {}
## By scene and driver.
var _surveyed: Dictionary[Array, KitVehicle] = {}


func take_settings(test: Node) -> void:
	for key: String in RANGES.keys() + OTHER_SETTINGS:
		_settings[key] = test.get(key)


func drive(scene: PackedScene, kind: String) -> VehicleReplicaFigures:
	var vehicle := await _prepare(scene, _unknown(kind, KitManoeuvres.KINDS))
	if not vehicle:
		return VehicleReplicaFigures.new()
	return await _drive(KitManoeuvres.scenario(kind, vehicle, _settings.run_seed))


func drive_by(scene: PackedScene, duration: float, control: Callable) -> VehicleReplicaFigures:
	var problem := ""
	if not (duration >= DURATIONS.x and duration <= DURATIONS.y):
		problem = "the duration is %s. Give one from 3 to 3600 s" % duration
	elif not control.is_valid() or control.get_argument_count() != 2:
		problem = "the control does not take a body and a time. Give it those two arguments"
	var vehicle := await _prepare(scene, problem)
	if not vehicle:
		return VehicleReplicaFigures.new()
	var scenario := KitScenario.new()
	scenario.duration = duration
	scenario.add_actor(vehicle).drive = control
	return await _drive(scenario)


func crash(scene: PackedScene, kind: String) -> VehicleReplicaFigures:
	var vehicle := await _prepare(scene, _unknown(kind, KitCrashes.KINDS))
	if not vehicle:
		return VehicleReplicaFigures.new()
	var offline := KitReference.new()
	await offline.play(self, kind, "steady", _settings.run_seed, vehicle)
	if offline.problem:
		refused.emit("cannot crash %s: %s" % [scene.resource_path, offline.problem])
		return VehicleReplicaFigures.new()
	var reference := offline.run
	var run := await _play(_networked(reference.scenario))
	var figures := _in_contact(run, KitOverlaps.on_screens(reference, 0.0))
	figures.outcome_error = KitCrashFigures.outcome_error(run, reference)
	figures.disagreement = KitCrashFigures.disagreement(run, reference)
	figures.energy_gain = KitCrashFigures.energy_gain(run, reference)
	reference.free()
	run.free()
	return figures


func duel(scene: PackedScene, kind: String) -> VehicleReplicaFigures:
	var vehicle := await _prepare(scene, _unknown(kind, KitDuels.KINDS))
	if not vehicle:
		return VehicleReplicaFigures.new()
	for attempt in DUEL_ATTEMPTS:
		var duel_seed: int = hash([_settings.run_seed, attempt])
		var scenario: KitDuels = KitDuels.scenario(kind, duel_seed, vehicle)
		var reference := await _play(KitRun.new(scenario))
		var offline := KitDuelFigures.new(reference)
		var usual_overlap := KitOverlaps.on_screens(reference, 0.0)
		reference.free()
		if offline.has_met:
			var run := await _play(_networked(scenario))
			var figures := _in_contact(run, usual_overlap)
			var online := KitDuelFigures.new(run)
			figures.spins = online.thrown - offline.thrown
			print("duel: %d thrown, and %d offline" % [online.thrown, offline.thrown])
			run.free()
			return figures
	var problem := "even offline, the two bodies never touch"
	var advice := "Check their collision layers, that no trailer is in the way, and the driver"
	refused.emit('cannot stage "%s" of %s: %s. %s' % [kind, scene.resource_path, problem, advice])
	return VehicleReplicaFigures.new()


func race(scene: PackedScene, cars: int) -> VehicleReplicaFigures:
	var problem := ""
	if cars < RACE_CARS.x or cars > RACE_CARS.y:
		problem = "cars is %d. Race from %d to %d" % [cars, RACE_CARS.x, RACE_CARS.y]
	var vehicle := await _prepare(scene, problem)
	if not vehicle:
		return VehicleReplicaFigures.new()
	for effort in RACE_EFFORTS:
		var scenario: KitRaces = KitRaces.scenario(
			"oval", _settings.run_seed, cars, vehicle, effort
		)
		var reference := await _play(KitRun.new(scenario))
		var offline := KitRaceFigures.new(reference)
		var usual_overlap := KitOverlaps.on_screens(reference, 0.0)
		reference.free()
		problem = offline.failure()
		var speed := offline.distance / KitRaces.RACING_TIME
		if not problem and speed < SLOWEST_RACE * minf(sqrt(vehicle.scale().z), 1.0):
			problem = "they go only %.1f m/s, and a race that slow proves nothing" % speed
			break
		if not problem:
			var run := await _play(_networked(scenario))
			var figures := _in_contact(run, usual_overlap)
			var online := KitRaceFigures.new(run)
			figures.spins = maxi(online.spins - offline.spins, 0)
			print("race at %.0f m/s: %s; offline %d spun" % [speed, online, offline.spins])
			run.free()
			return figures
	var advice := "Give it a vehicle_driver that holds the speed and turn rate it is asked for"
	refused.emit("cannot race %s: even offline, %s. %s" % [scene.resource_path, problem, advice])
	return VehicleReplicaFigures.new()


func _drive(scenario: KitScenario) -> VehicleReplicaFigures:
	scenario.actors[0].authority = 2
	var run := await _play(_networked(scenario))
	var figures := _following(run)
	run.free()
	return figures


## The surveyed vehicle, or null after a refusal.
func _prepare(scene: PackedScene, problem: String) -> KitVehicle:
	for key in RANGES:
		if not (_settings[key] >= RANGES[key][0] and _settings[key] <= RANGES[key][1]):
			problem = "%s is %s. Set it between %s and %s" % ([key, _settings[key]] + RANGES[key])
	if _settings.line < SimulatedLink.LINE_WIRED or _settings.line > SimulatedLink.LINE_SATELLITE:
		problem = "line is %d. Set it to one of SimulatedLink's LINE_ constants" % _settings.line
	var driver: Object = _settings.vehicle_driver
	if driver and driver.get_method_argument_count("drive") != 3:
		problem = "vehicle_driver has no drive(body, speed, turn_rate). Add that method"
	if not scene:
		problem = 'the scene is null. Pass one, as in preload("res://car.tscn")'
	if problem:
		refused.emit(problem)
		return null
	if [scene, driver] not in _surveyed:
		var survey := KitSurvey.new()
		add_child(survey)
		_surveyed[[scene, driver]] = await survey.measure(scene, driver)
		survey.queue_free()
		if not _surveyed[[scene, driver]].problem:
			print(scene.resource_path, " is ", _surveyed[[scene, driver]].describe_driving())
	var vehicle := _surveyed[[scene, driver]]
	if vehicle.problem:
		refused.emit("cannot stage %s: %s" % [scene.resource_path, vehicle.problem])
	return null if vehicle.problem else vehicle


func _networked(scenario: KitScenario) -> KitRun:
	var round_trip: float = _settings.round_trip_ms
	var run := KitRun.new(scenario, KitReplication.new(), round_trip, _settings.run_seed)
	run.replication.profile = _settings.vehicle_profile
	run.spectators.append_array(range(2, _settings.peer_count + 1))
	run.stage.link.jitter = _settings.jitter
	run.stage.link.loss = _settings.loss
	run.stage.line = _settings.line
	return run


## The run is taken out of the tree at its end, so that it costs no more.
func _play(run: KitRun) -> KitRun:
	await run.play_in(self)
	return run


func _following(run: KitRun) -> VehicleReplicaFigures:
	var figures := VehicleReplicaFigures.new()
	var usual_start := _usual_start(run)
	figures.teleports = 0
	figures.clock_error = run.clock_error()
	for actor in run.scenario.actors.size():
		for peer in run.peer_ids():
			if peer == run.authority_of(actor):
				continue
			var from := run.measuring_start(actor, peer, usual_start)
			var one := KitFollowFigures.new(run.track(actor, peer), run.track(actor), from)
			if peer == run.driver_of(actor):
				figures.prediction_gap = _worse(figures.prediction_gap, one.gap())
			figures.gap = _worse(figures.gap, one.gap())
			figures.worst_gap = _worse(figures.worst_gap, one.worst_gap())
			figures.ripple = _worse(figures.ripple, one.ripple())
			figures.angle = _worse(figures.angle, one.angle())
			var look := KitLookFigures.new(run.track(actor, peer), run.track(actor), from)
			figures.slide = _worse(figures.slide, look.slide)
			figures.turning = _worse(figures.turning, look.turning)
			figures.wag = _worse(figures.wag, look.wag)
			figures.teleports += run.track(actor, peer).teleports_since(from)
	figures.bytes_per_second = run.bytes_per_second(2)
	return figures


## The boxes around rounded bodies overlap offline too, by [param usual_overlap].
func _in_contact(run: KitRun, usual_overlap: float) -> VehicleReplicaFigures:
	var figures := _following(run)
	figures.overlap = maxf(KitOverlaps.on_screens(run, _usual_start(run)) - usual_overlap, 0.0)
	return figures


## When the replicas are in their places, unless a line has held them up.
static func _usual_start(run: KitRun) -> float:
	return 1.0 + run.stage.link.round_trip_ms / 1000.0


static func _worse(so_far: float, next: float) -> float:
	return next if is_nan(so_far) else maxf(so_far, next)


static func _unknown(kind: String, kinds: Array[String]) -> String:
	return "" if kind in kinds else 'there is no "%s". Use one of %s' % [kind, ", ".join(kinds)]
