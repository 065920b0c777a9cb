extends RefCounted
## Drives a vehicle by its own controls, once a survey has found what each does. It drives as a
## player does with keys: each control is full on or off, and it taps them to get what is wanted.

const KitKeys := preload("keys.gd")
const KitLever := preload("lever.gd")
const KitPosture := preload("posture.gd")

## As in most games, the lock lessens with speed: to what asks this of the tyres, in m/s².
const HARDEST_TURN := 10.0
## A key goes down when it would take this many seconds to make up what is missing.
const TAP := 0.1
## Below this speed in m/s it brakes with this share, since many games take a full brake at a
## standstill for the wish to reverse.
const CREEP := 2.0
const HOLDING := 0.6
## The body's metadata that holds its driver's [KitHands].
const HANDS := &"_kit_hands"


## What the driver of one body is doing.
class KitHands:
	extends RefCounted

	## 1 to go faster forwards, -1 for the opposite, or 0.
	var pedal := 0.0
	## 1 for left, -1 for right, or 0.
	var key := 0.0
	## How far the wheels have followed that key, from -1 to 1.
	var wheel := 0.0
	## The turn that was wanted and is not yet made, in radians.
	var owed := 0.0
	## Where the vehicle has faced in the last tick.
	var facing := Vector3.ZERO
	## The factor on how much must be owed until a key next goes down. It breaks the rhythm.
	var patience := 1.0
	var random := RandomNumberGenerator.new()

	func _init() -> void:
		random.seed = 1


## The direction of travel, in the body's axes.
var forward: Vector3
var throttle: KitLever
## At full throttle, in m/s².
var thrust: float
var steering: KitLever
## At full lock, in radians to the left for each metre.
var curvature: float
## Without one, it brakes with the throttle in reverse.
var brake: KitLever
## A manual gearbox's lever, and the one gear that it drives in.
var gearbox: KitLever
var gear := 1


func drive(body: PhysicsBody3D, speed: float, turn_rate: float) -> void:
	var hands := _hands_of(body)
	var facing := KitPosture.of(body).basis * forward
	var present := KitPosture.velocity_of(body).dot(facing)
	hands.owed -= hands.facing.cross(facing).y
	hands.facing = facing
	_work_pedals(body, hands, speed, present)
	_steer(body, hands, turn_rate, maxf(absf(present), 3.0))


## Holds [param speed], with the steering at [param share] of its lock, from -1 to 1.
func steer_by(body: PhysicsBody3D, speed: float, share: float) -> void:
	var present := KitPosture.velocity_of(body).dot(KitPosture.of(body).basis * forward)
	_work_pedals(body, _hands_of(body), speed, present)
	present = maxf(absf(present), 3.0)
	steering.pull(body, share * _full_rate(present) / present / curvature)


## Selects its gear, if the vehicle has a lever for that.
func engage(body: PhysicsBody3D) -> void:
	if gearbox:
		gearbox.pull(body, gear / gearbox.most)


func _to_string() -> String:
	var braking := ", and %s as the brake" % brake.label if brake else ""
	var geared := ", with %s at %d" % [gearbox.label, gear] if gearbox else ""
	return (
		"driven by %s as the throttle, %s as the steering%s%s"
		% [throttle.label, steering.label, braking, geared]
	)


static func _hands_of(body: PhysicsBody3D) -> KitHands:
	if not body.has_meta(HANDS):
		body.set_meta(HANDS, KitHands.new())
	return body.get_meta(HANDS)


## The turn rate at full lock.
func _full_rate(speed: float) -> float:
	return minf(absf(curvature) * speed, HARDEST_TURN / speed)


func _work_pedals(body: PhysicsBody3D, hands: KitHands, speed: float, present: float) -> void:
	var missing := speed - present
	var slows := missing * present < 0.0 and absf(present) > thrust * TAP
	# A driver would rather coast than brake, and does not wait long to get going.
	var slack := thrust * TAP * 2.0 if slows else minf(thrust * TAP, absf(speed) / 2.0)
	hands.pedal = _press(hands.pedal, missing, slack)
	var braking := brake != null and (speed == 0.0 or (slows and hands.pedal != 0.0))
	engage(body)
	throttle.pull(body, 0.0 if braking else hands.pedal)
	if brake:
		brake.pull(body, (1.0 if absf(present) > CREEP else HOLDING) if braking else 0.0)


func _steer(body: PhysicsBody3D, hands: KitHands, turn_rate: float, speed: float) -> void:
	var step := 1.0 / Engine.physics_ticks_per_second
	var full_rate := _full_rate(speed)
	var slack := full_rate * TAP
	hands.owed += turn_rate * step
	hands.owed = 0.0 if turn_rate == 0.0 else clampf(hands.owed, -2.0 * slack, 2.0 * slack)
	# What is wanted now counts as owed, so that a sharp turn is answered at once.
	var key := _press(hands.key, hands.owed + turn_rate * TAP, slack * hands.patience)
	if key != hands.key:
		hands.patience = hands.random.randf_range(0.4, 1.4)
	hands.key = key
	hands.wheel = move_toward(hands.wheel, hands.key, step / KitKeys.EASE)
	steering.pull(body, hands.wheel * full_rate / speed / curvature)


## A key goes down when more than [param slack] is missing, and comes up when nothing is.
static func _press(held: float, missing: float, slack: float) -> float:
	if absf(missing) > slack:
		return signf(missing)
	return held if held * missing > 0.0 else 0.0
