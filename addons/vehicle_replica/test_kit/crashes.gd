extends RefCounted
## The staged crashes. A seed varies speeds, angles, masses, offsets and the tick of impact.

const KitFootprint := preload("footprint.gd")
const KitPosture := preload("posture.gd")
const KitProps := preload("props.gd")
const KitScenario := preload("scenario.gd")
const KitVehicle := preload("vehicle.gd")

const KINDS: Array[String] = [
	"head_on",
	"offset_head_on",
	"oblique",
	"t_bone",
	"rear_end",
	"side_swipe",
	"parked",
	"shove",
	"truck_into_car",
	"car_into_bike",
	"pile_up",
	"wall",
	"near_miss",
]
## In a steady crash the controls never change. In an evasive one all drivers brake and steer in the
## last third of a second. A relayed one is steady, and between clients.
const MODES: Array[String] = ["steady", "evasive", "relayed"]
## The seed that varies nothing: every range gives its middle, and the vehicles coast.
const PLAIN := -1
const RUN_UP := 3.0
## A game's own vehicle is kept on its line and on time, until this long before the impact.
## If the vehicles then miss each other, the next tries let go later and aim nearer to the middle.
const RELEASES: Array[float] = [0.5, 0.2, 0.05]
const AIMS: Array[float] = [1.0, 0.6, 0.2]
const OWN_RUN_UP := 2.0
const DAMPING := 0.1
const STEP := 1.0 / 60.0


## A vehicle at the moment when the first two would be deepest in each other.
class KitApproach:
	extends RefCounted

	var actor: KitScenario.KitActor
	var spot: Vector2
	var heading: float
	var speed: float
	## The engine's push, in metres a second squared.
	var thrust := 0.0
	var braking := 0.0

	func pose(time: float) -> Transform3D:
		var forward := Vector2(sin(heading), cos(heading))
		return actor.standing(spot + forward * speed * time, heading)


var _random := RandomNumberGenerator.new()
var _plain := false
var _attempt := 0
var _vehicle: KitVehicle
var _scenario := KitScenario.new()
var _approaches: Array[KitApproach] = []
## Whether the first two vehicles are moved back until they only just touch.
var _meeting := true


## With [param vehicle], that takes the place of each standard car, at its own size and pace.
static func scenario(
	kind: String,
	mode: String = "steady",
	crash_seed: int = PLAIN,
	vehicle: KitVehicle = null,
	attempt: int = 0
) -> KitScenario:
	assert(kind in KINDS and mode in MODES, "Use one of KINDS and one of MODES.")
	var crash := new()
	crash._vehicle = vehicle
	crash._attempt = attempt
	crash._plain = crash_seed == PLAIN
	crash._random.seed = hash([kind, crash_seed])
	crash.call("_" + kind)
	return crash._finish(mode)


## The same crash with the first vehicle starting 5 cm away, to show what chaos alone costs.
static func nudged(kind: String, mode: String, crash_seed: int) -> KitScenario:
	var crash := scenario(kind, mode, crash_seed)
	crash.actors[0].start.origin += Vector3(0.05, 0, 0).rotated(Vector3.UP, crash_seed * 2.4)
	return crash


func _head_on() -> void:
	_add(Vector2.ZERO, 0.0, _vary(12, 28))
	_add(Vector2(_vary(-0.3, 0.3), 0), 180.0 + _vary(-3, 3), _vary(12, 28))


func _offset_head_on() -> void:
	_add(Vector2.ZERO, 0.0, _vary(10, 24))
	_add(Vector2(_vary(0.5, 1.3) * _side(), 0), 180.0, _vary(10, 24))


func _oblique() -> void:
	_add(Vector2.ZERO, 0.0, _vary(12, 25))
	_add(Vector2(0, _vary(-1, 1)), _vary(115, 155) * _side(), _vary(12, 25))


func _t_bone() -> void:
	_add(Vector2(0, -2.9), 0.0, _vary(14, 26))
	_add(Vector2(_vary(-1.2, 1.2), 0), _vary(80, 100) * _side(), _vary(10, 20))


func _rear_end() -> void:
	_add(Vector2.ZERO, 0.0, _vary(25, 35))
	_add(Vector2(_vary(-0.6, 0.6), 4), _vary(-3, 3), _vary(11, 19))


func _side_swipe() -> void:
	var speed := _vary(15, 30)
	_add(Vector2.ZERO, 0.0, speed)
	_add(Vector2(0, _vary(-1.5, 1.5)), _vary(7, 15) * _side(), speed + _vary(-2, 2))


func _parked() -> void:
	_add(Vector2.ZERO, 0.0, _vary(12, 28))
	var parked := _add(Vector2(_vary(-0.8, 0.8), 0), _vary(-90, 90), 0.0)
	parked.thrust = 0.0
	parked.braking = 4.0


func _shove() -> void:
	_add(Vector2.ZERO, 0.0, _vary(11, 15)).thrust = 3.5
	_add(Vector2(_vary(-0.5, 0.5), 4), _vary(-10, 10), _vary(1, 3)).thrust = 0.0


func _truck_into_car() -> void:
	_resize(
		_add(Vector2.ZERO, 0.0, _vary(12, 24)), KitProps.TRUCK_SIZE, KitProps.TRUCK_MASS, "truck"
	)
	_add(Vector2(_vary(-0.8, 0.8), 2), _vary(0, 180) * _side(), _vary(3, 10))


func _car_into_bike() -> void:
	_add(Vector2.ZERO, 0.0, _vary(14, 26))
	var bike := _add(Vector2(_vary(-0.4, 0.4), 2), _vary(0, 180) * _side(), _vary(3, 10))
	_resize(bike, KitProps.BIKE_SIZE, KitProps.BIKE_MASS, "bike")


func _pile_up() -> void:
	_add(Vector2.ZERO, 0.0, _vary(24, 32))
	var speed := _vary(8, 14)
	_add(Vector2(_vary(-0.6, 0.6), 4), _vary(-3, 3), speed).thrust = 0.0
	_add(Vector2(_vary(-0.6, 0.6), _vary(9, 12)), _vary(-3, 3), speed - _vary(1, 4)).thrust = 0.0


func _wall() -> void:
	_meeting = false
	var speed := _vary(12, 24)
	_add(Vector2.ZERO, 0.0, speed).thrust = 0.0
	_add(Vector2(_vary(-1, 1), -4.2 - speed * _vary(0.1, 0.35)), 0.0, speed).thrust = 0.0
	var place := Transform3D(Basis(Vector3.UP, deg_to_rad(_vary(-25, 25))), Vector3(0, 2, 3.3))
	if _vehicle:
		place.origin.z += (_vehicle.size.z - KitProps.CAR_SIZE.z) / 2.0
	_scenario.scenery.append(KitProps.block.bind(Vector3(60, 4, 2), place))


func _near_miss() -> void:
	_meeting = false
	var own := _vary(14, 28)
	var other := _vary(14, 28)
	# The other car's tail clears this one's nose by this much.
	var clearing := Vector2(own, other).normalized() * _vary(0.35, 1.5)
	var size := _add(Vector2.ZERO, 0.0, own).actor.size
	_add(Vector2.ZERO, 90.0, other).spot = Vector2.ONE * (size.x + size.z) / 2.0 + clearing


func _add(spot: Vector2, heading_degrees: float, speed: float) -> KitApproach:
	var approach := KitApproach.new()
	approach.actor = _scenario.add_actor(_vehicle)
	approach.actor.mass = KitProps.CAR_MASS * _vary(0.75, 1.25)
	approach.spot = spot
	approach.heading = deg_to_rad(heading_degrees)
	approach.speed = speed
	approach.thrust = speed * DAMPING if _side() < 0.0 else 0.0
	if _vehicle:
		approach.actor.mass = _vehicle.mass
		approach.spot *= KitFootprint.flat(_vehicle.scale())
		approach.speed *= _vehicle.pace
	_approaches.append(approach)
	return approach


func _resize(approach: KitApproach, size: Vector3, mass: float, preset: String) -> void:
	approach.actor.vehicle = null
	approach.actor.size = size
	approach.actor.mass = mass * _vary(0.75, 1.25)
	approach.actor.preset = preset


func _finish(mode: String) -> KitScenario:
	if _meeting and _attempt > 0:
		_approaches[1].spot = _approaches[0].spot.lerp(_approaches[1].spot, AIMS[_attempt])
	var early := 0.0
	while _meeting and _overlap(-early) and early < 10.0:
		early += 0.001
	_scenario.impact_time = (OWN_RUN_UP if _vehicle else RUN_UP) + _vary(0.0, 0.05)
	_scenario.duration = _scenario.impact_time + 1.75
	var first := 0 if _side() > 0.0 else 1
	for index in _approaches.size():
		var actor := _approaches[index].actor
		actor.authority = (index + first) % _approaches.size() + (2 if mode == "relayed" else 1)
		var swerve := _vary(0.1, 0.4) * _side()
		var panic := _scenario.impact_time - 1.0 / 3.0 if mode == "evasive" else INF
		var approach := _approaches[index]
		if actor.vehicle:
			actor.start = approach.pose(-early - _scenario.impact_time)
			actor.start_velocity = actor.start.basis.z * approach.speed
			actor.drive = _own_driver(approach, panic, swerve)
			actor.push = _tow(actor, _scenario.impact_time - RELEASES[_attempt])
		else:
			_back_up(approach, early)
			actor.drive = _driver(approach.thrust, approach.braking, panic, swerve)
	return _scenario


func _overlap(time: float) -> bool:
	var one := _approaches[0]
	var two := _approaches[1]
	return (
		KitFootprint.separation(one.pose(time), one.actor.size, two.pose(time), two.actor.size)
		< 0.0
	)


## Works out the start that brings a vehicle to the impact on time, against the engine's damping.
func _back_up(approach: KitApproach, early: float) -> void:
	var top_speed := approach.thrust / DAMPING
	var growth := exp(DAMPING * _scenario.impact_time)
	var excess := approach.speed - top_speed
	var distance := top_speed * _scenario.impact_time + excess * (growth - 1.0) / DAMPING
	approach.actor.start = approach.pose(-early).translated_local(Vector3.FORWARD * distance)
	approach.actor.start_velocity = approach.actor.start.basis.z * (top_speed + excess * growth)


static func _driver(thrust: float, braking: float, panic: float, swerve: float) -> Callable:
	return func(body: VehicleBody3D, time: float) -> void:
		var panicking := time >= panic
		# The force is for each of two driven wheels, and the brake is an impulse for each of four.
		body.engine_force = 0.0 if panicking else thrust * body.mass / 2.0
		body.brake = (7.0 if panicking else braking) * body.mass * STEP / 4.0
		body.steering = swerve if panicking else 0.0


## Nothing is known of its drag, so it is towed along its line at first.
static func _tow(actor: KitScenario.KitActor, release: float) -> Callable:
	var start := actor.start.origin
	var velocity := actor.start_velocity
	var centre := actor.vehicle.frame.origin
	return func(body: PhysicsBody3D, time: float) -> void:
		# Until its first step, GodotPhysics3D takes a body to weigh 1 kg.
		if time > 2.5 * STEP and time < release:
			var behind := start + velocity * time - KitPosture.of(body) * centre
			var rigid := body as RigidBody3D
			if rigid:
				var missing := (velocity + behind * 2.0 - rigid.linear_velocity).slide(Vector3.UP)
				rigid.apply_central_impulse(missing * rigid.mass * 0.3)
			else:
				body.global_position += behind.slide(Vector3.UP) * 0.3


static func _own_driver(approach: KitApproach, panic: float, swerve: float) -> Callable:
	var vehicle := approach.actor.vehicle
	var stops := approach.braking > 0.0
	var eagerness := 0.0 if vehicle.slides else approach.thrust / 2.0
	var cruising := approach.speed
	return func(body: PhysicsBody3D, time: float) -> void:
		var present := cruising if vehicle.slides else vehicle.speed_of(body)
		var speed := 0.0 if stops or time >= panic else present + eagerness
		vehicle.driver.call("drive", body, speed, swerve * 2.0 if time >= panic else 0.0)


func _vary(least: float, most: float) -> float:
	return (least + most) / 2.0 if _plain else _random.randf_range(least, most)


func _side() -> float:
	return 1.0 if _plain or _random.randf() < 0.5 else -1.0
