extends "../contest/contestant.gd"
## Drives one car of the race. Its bot is the test kit's.

const Circuit := preload("res://addons/vehicle_replica/test_kit/circuit.gd")
const Keys := preload("res://addons/vehicle_replica/test_kit/keys.gd")
const Races := preload("res://addons/vehicle_replica/test_kit/races.gd")

## The user's top speed in m/s: a little over the bots', to overtake with.
const USER_SPEED := 33.0
## A bot eases off when it leads the last car by this much, in metres.
const PACK_LENGTH := 14.0
## The share of its speed that it gives up for each metre beyond that, and the least that it keeps.
const EASING := 0.006
const SLOWEST_PACE := 0.6
## A bot is stuck while it makes less headway than this, in m/s.
const HEADWAY := 2.0
## How far above or below the surface a car is still on the track, in metres.
const HEADROOM := 4.0

var _pack: Races
var _bot: Callable


func _init(rules: Rules, index: int, pack: Races, bot: Callable) -> void:
	super(rules, index)
	_pack = pack
	_bot = bot


func _work_controls(_delta: float) -> void:
	if _is_bot and _rules.has_started():
		# All bots share the race's pace, so each sets it just before it drives.
		_pack.pace = clampf(1.0 - (_lead() - PACK_LENGTH) * EASING, SLOWEST_PACE, 1.0)
		# The kit's bot waits for a countdown of its own.
		_bot.call(car, Races.COUNTDOWN + _rules.now() - _rules.start_time)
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
	if _is_overturned() or not _is_on_track():
		return true
	if not _is_bot or not _rules.has_started():
		return false
	return car.linear_velocity.dot(_pack.circuit.pose(_along(car), 0.0).basis.z) < HEADWAY


func _is_on_track() -> bool:
	var place := _pack.circuit.place(car.global_position)
	var height := car.global_position.y - _pack.circuit.point(place.x, place.y).y
	var is_between_walls := place.y > Circuit.SECTION[0].x and place.y < Circuit.SECTION[-1].x
	return is_between_walls and absf(height) < HEADROOM


## How far this car is ahead of the last one, as its own peer shows them.
func _lead() -> float:
	var half := _pack.circuit.length / 2.0
	var own := _along(car)
	var lead := 0.0
	for index in _rules.cars.size():
		var other := _rules.body(index)
		if other.visible:
			lead = maxf(lead, wrapf(own - _along(other), -half, half))
	return lead


func _along(body: Node3D) -> float:
	return _pack.circuit.place(body.global_position).x
