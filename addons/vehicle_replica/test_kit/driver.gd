extends RefCounted
## A person's hands on the steering. A rule would tap in a rhythm, which a replica can learn and no
## player has, so these act at seeded random times.

const KitKeys := preload("keys.gd")

## Short taps of a key, long holds of one, a wheel, and taps that the game does not ease.
const STYLES: Array[String] = ["taps", "holds", "wheel", "no_ramp"]
## The least and the most seconds for which a roaming driver steers, and then goes straight.
const TAP := Vector2(0.08, 0.25)
const HOLD := Vector2(0.5, 1.5)
const PAUSE := Vector2(0.13, 0.67)
## The least and the most seconds between a racing driver's looks at the road, and how far off
## course that driver lets the car get, in radians.
const GLANCE := Vector2(0.01, 0.05)
const PATIENCE := Vector2(0.008, 0.035)
## A roaming driver who holds a key for long plays with this share of the lock.
const GENTLE_LOCK := 0.7
## On a wheel: the share of the lock for each radian off course, and the seconds that hands take.
const WHEEL_GAIN := 14.0
const WHEEL_TIME := 0.04
## The body's metadata that holds its driver.
const META := &"_kit_driver"

var _style: String
var _random := RandomNumberGenerator.new()
## Where the hands want the steering, and where it is, from -1 to 1. Left is positive.
var _wanted := 0.0
var _steering := 0.0
var _hands := 0.0
## Seconds until the next decision.
var _wait := 0.0


## The driver of [param body]. Each run has bodies of its own, and so starts with fresh drivers.
static func of(body: Node, style: String, driver_seed: int) -> RefCounted:
	if not body.has_meta(META):
		var driver := new()
		driver._style = style
		driver._random.seed = hash([style, driver_seed])
		body.set_meta(META, driver)
	return body.get_meta(META)


## The steering for one tick of driving nowhere in particular. If [param homeward] is 1 or -1, the
## next turn is to that side.
func roam(homeward: float = 0.0) -> float:
	if _is_due():
		var side := homeward if homeward else signf(_random.randf() - 0.5)
		if _style == "wheel":
			_wanted = side * _random.randf()
			_wait = _draw(PAUSE)
		else:
			_wanted = 0.0 if _wanted else side
			_wait = _draw((HOLD if _style == "holds" else TAP) if _wanted else PAUSE)
	return _move() * (GENTLE_LOCK if _style == "holds" else 1.0)


## The steering for one tick of heading for a goal that lies [param bearing] radians to the left.
func follow(bearing: float) -> float:
	if _is_due():
		_wait = _draw(GLANCE)
		if _style == "wheel":
			_wanted = clampf(bearing * WHEEL_GAIN * _random.randf_range(0.7, 1.3), -1.0, 1.0)
		elif _style != "holds" or _wanted * bearing < PATIENCE.x:
			_wanted = signf(bearing) if absf(bearing) > _draw(PATIENCE) else 0.0
	return _move()


func _is_due() -> bool:
	_wait -= 1.0 / Engine.physics_ticks_per_second
	return _wait <= 0.0


func _draw(between: Vector2) -> float:
	return _random.randf_range(between.x, between.y)


func _move() -> float:
	var step := 1.0 / Engine.physics_ticks_per_second
	match _style:
		"wheel":
			_hands = lerpf(_hands, _wanted, step / (step + WHEEL_TIME))
			_steering = lerpf(_steering, _hands, step / (step + WHEEL_TIME / 2.0))
		"no_ramp":
			_steering = _wanted
		_:
			_steering = move_toward(_steering, _wanted, step / KitKeys.EASE)
	return _steering
