extends "scenario.gd"
## A duel on a straight: a rival leans on a door, nudges a rear quarter or bumps a tail, softly or
## hard. Both are clients, and a third watches. A seed varies speeds, masses, places and drivers.

const KitPosture := preload("posture.gd")
const KitRacing := preload("racing.gd")

const KINDS: Array[String] = ["door", "quarter", "tail"]
## Seconds before the attack, and after it.
const RUN_UP := 3.0
const AFTERMATH := 1.6
## Seconds until the drivers begin, so that they do so in the same tick offline and under a server.
const COASTING := 0.9
## They start this many m/s too fast, so that no rounding decides who is on the throttle.
const SPARE_SPEED := 0.4
## By how many m/s a rival from behind wants to go faster.
const HASTE := 8.0
## How far a variant of a duel moves the rival's aim, in metres.
const VARIATION := 0.15

## The speed of both, in m/s.
var _speed: float
## The rival's line before and after the attack and during it, in metres to the left.
var _lane: float
var _aim: float
## How far the victim weaves about its line, in metres.
var _weave: float
var _haste: float
var _attack_end: float


## With [param vehicle], that takes the place of both racers, at its own size and pace. A
## [param variant] of 1 or -1 has the aim a little to one side and the drivers' hands a little
## otherwise, to show whether the outcome is a matter of luck.
static func scenario(
	kind: String, duel_seed: int = 0, vehicle: KitVehicle = null, variant: int = 0
) -> RefCounted:
	assert(kind in KINDS, "Use one of KINDS.")
	var duel := new()
	var random := RandomNumberGenerator.new()
	random.seed = hash([kind, duel_seed])
	var scale := vehicle.scale() if vehicle else Vector3.ONE
	var spot := _rivals_spot(kind, random) * Vector2(scale.x, scale.z)
	var aim := spot.x if kind == "tail" else random.randf_range(-1.5, 1.4) * scale.x
	var attack := random.randf_range(0.8, 3.3) if kind == "door" else random.randf_range(0.6, 1.25)
	var speed := random.randf_range(20.0, 42.0)
	duel._speed = speed * 0.6 * vehicle.pace if vehicle else speed
	duel._haste = 0.0 if kind == "door" else HASTE
	duel._lane = spot.x
	duel._aim = aim + variant * VARIATION
	duel._weave = random.randf_range(0.0, 0.3) * scale.x
	# A game's own vehicle may be slow to gather speed, and its driver gentle.
	duel._attack_end = RUN_UP + attack + (1.5 if vehicle else 0.0)
	duel.impact_time = RUN_UP
	duel.duration = duel._attack_end + AFTERMATH
	duel.spectators.assign([4])
	for is_rival: bool in [false, true]:
		var actor := duel.add_actor(vehicle)
		var style := "wheel" if random.randf() < 0.5 else "taps"
		var racing := KitRacing.new(vehicle, hash([random.randi(), variant]), style)
		if not vehicle:
			actor.mass = KitProps.CAR_MASS * random.randf_range(0.75, 1.25)
			actor.build = KitProps.racer.bind(actor.mass)
		actor.authority = 3 if is_rival else 2
		actor.start = actor.standing(spot if is_rival else Vector2.ZERO, 0.0)
		actor.start_velocity = Vector3.BACK * (duel._speed + SPARE_SPEED)
		actor.drive = duel._drive.bind(racing, is_rival)
	return duel


## Where the rival of a standard car starts: to its left, and ahead of it.
static func _rivals_spot(kind: String, random: RandomNumberGenerator) -> Vector2:
	match kind:
		"door":
			return Vector2(2.6, random.randf_range(-1.0, 1.0))
		"quarter":
			return Vector2(2.8, random.randf_range(-3.8, -2.4))
	return Vector2(random.randf_range(-0.6, 0.6), -5.2)


func _drive(body: PhysicsBody3D, time: float, racing: KitRacing, is_rival: bool) -> void:
	if time < COASTING:
		return
	var attacks := is_rival and time > RUN_UP and time < _attack_end
	var line := _aim if attacks else _lane if is_rival else _weave * sin(time * 2.0)
	var here := racing.pose_of(body).origin
	var goal := Vector3(line, here.y, here.z + racing.reach(body))
	var speed := _speed + (_haste if attacks else 0.0)
	if is_rival and time >= _attack_end and has_own_vehicle():
		# Its brakes may be fierce enough to spin it as it steers back, with no blow at all.
		speed = clampf(KitPosture.velocity_of(body).length(), _speed, _speed + _haste)
	racing.head_for(body, goal, speed)
