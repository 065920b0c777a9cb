extends "../driving/keyboard_driver.gd"
## Drives one car of a pack race: by the test kit's bot, or by the keys once the user presses one.

## The user has taken the car from the bot.
signal taken_over

const Circuit := preload("res://addons/vehicle_replica/test_kit/circuit.gd")
const Keys := preload("res://addons/vehicle_replica/test_kit/keys.gd")
const Races := preload("res://addons/vehicle_replica/test_kit/races.gd")
const Run := preload("res://addons/vehicle_replica/test_kit/run.gd")

## The user's top speed in m/s: a little over the bots', to overtake with.
const USER_SPEED := 33.0
## A bot eases off when it leads the last car by this much, in metres.
const PACK_LENGTH := 14.0
## The share of its speed that it gives up for each metre beyond that, and the least that it keeps.
const EASING := 0.006
const SLOWEST_PACE := 0.6
## A bot is stuck while it makes less headway than this, in m/s.
const HEADWAY := 2.0
## How far aside a reset puts the car, in metres: clear of the pack.
const RESET_LANE := 6.0
## How far above or below the surface a car is still on the track, in metres.
const HEADROOM := 4.0

## Whether the user may take this car over.
var takes_keys := false

var _run: Run
var _race: Races
var _peer: int
## The kit's driver. It is empty once the user drives.
var _bot: Callable


func _init(run: Run, actor: int) -> void:
	_run = run
	_race = run.scenario
	_peer = run.driver_of(actor)
	super(run.body(actor, _peer), run.replica(actor, _peer))
	_bot = _race.actors[actor].drive
	_race.actors[actor].drive = Callable()


func _ready() -> void:
	set_process_unhandled_key_input(takes_keys)


static func is_on_track(point: Vector3, circuit: Circuit) -> bool:
	var place := circuit.place(point)
	var is_between_walls := place.y > Circuit.SECTION[0].x and place.y < Circuit.SECTION[-1].x
	return is_between_walls and absf(point.y - circuit.point(place.x, place.y).y) < HEADROOM


## Puts the car back on the track where it has got to.
func reset() -> void:
	home = _race.circuit.pose(_along(car), RESET_LANE)
	super()


func _decide(delta: float) -> void:
	if takes_keys:
		super(delta)
	if _bot and (throttle != 0.0 or turn != 0.0 or braking):
		_bot = Callable()
		taken_over.emit()


func _work_controls(_delta: float) -> void:
	if _bot:
		# All bots share the race's pace, so each sets it just before it drives.
		_race.pace = clampf(1.0 - (_lead() - PACK_LENGTH) * EASING, SLOWEST_PACE, 1.0)
		_bot.call(car, _run.elapsed_on(_peer))
		return
	Keys.steer(car, turn)
	if braking or throttle * forward_speed() < -1.0:
		Keys.pedal(car, 0.0)
	elif throttle != 0.0:
		Keys.pedal(car, USER_SPEED if throttle > 0.0 else -TOP_REVERSE_SPEED)
	else:
		car.engine_force = 0.0
		car.brake = 0.0


func _is_stranded() -> bool:
	if _is_overturned() or not is_on_track(car.global_position, _race.circuit):
		return true
	if not _bot or _run.elapsed_on(_peer) < Races.COUNTDOWN:
		return false
	return car.linear_velocity.dot(_race.circuit.pose(_along(car), 0.0).basis.z) < HEADWAY


## How far this car is ahead of the last one, as its own peer shows them.
func _lead() -> float:
	var half := _race.circuit.length / 2.0
	var own := _along(car)
	var lead := 0.0
	for actor in _race.actors.size():
		var other := _run.body(actor, _peer)
		if other.visible:
			lead = maxf(lead, wrapf(own - _along(other), -half, half))
	return lead


func _along(body: Node3D) -> float:
	return _race.circuit.place(body.global_position).x
