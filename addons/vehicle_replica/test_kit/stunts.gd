extends "encounter.gd"
## A client's car meets something in the level, while the host and another client watch.

const KINDS: Array[String] = ["boost_pad", "loop"]
## What the pad adds to a body's speed, in m/s.
const BOOST := 15.0
const LOOP_RADIUS := 12.0
const LOOP_WIDTH := 10.0
const LOOP_SEGMENTS := 72
## The loop is open at its end, so that it does not cross its own entry. This share of it is
## built, and about three quarters are driven.
const LOOP_SHARE := 0.8


## Every peer has the pad, and it boosts whatever enters it there.
func _boost_pad() -> void:
	_add_run_up(_vary(18.0, 22.0))
	duration = impact_time + 2.0
	scenery.append(_pad)


## The car takes it at full throttle, with no steering.
func _loop() -> void:
	var speed := _vary(27.0, 29.0)
	var actor := _add_run_up(speed)
	duration = impact_time + 0.75 * TAU * LOOP_RADIUS / speed
	scenery.append(_ring)
	actor.build = _stiff_racer.bind(actor.mass)
	actor.drive = func(car: VehicleBody3D, _time: float) -> void:
		if car.global_position.z > 0.0:
			KitKeys.pedal(car, INF)


## How far [param position] is beyond the loop's surface; negative inside the loop or before it.
static func outside_loop(position: Vector3) -> float:
	if position.z < 0.0 and position.y < LOOP_RADIUS / 2.0:
		return -INF
	return Vector2(position.y - LOOP_RADIUS, position.z).length() - LOOP_RADIUS


## A car that coasts to the origin.
func _add_run_up(speed: float) -> KitActor:
	impact_time = SETTLING + _vary(1.0, 1.05)
	spectators.append(3)
	return _add_racer(Vector2(0.0, -speed * impact_time), 0.0, speed)


static func _pad() -> Area3D:
	var pad := Area3D.new()
	pad.position.y = 1.0
	pad.add_child(KitProps.box_shape(Vector3(6.0, 1.0, 2.0)))
	pad.body_entered.connect(_boost)
	return pad


static func _boost(body: Node3D) -> void:
	var rigid := body as RigidBody3D
	if rigid:
		rigid.apply_central_impulse(Vector3.BACK * BOOST * rigid.mass)


## Its springs bear the 7 g at the foot of the loop.
static func _stiff_racer(mass: float) -> VehicleBody3D:
	var car := KitProps.racer(mass)
	for wheel: VehicleWheel3D in car.find_children("*", "VehicleWheel3D", false, false):
		wheel.suspension_stiffness = 160.0
		wheel.suspension_max_force = mass * 75.0
		wheel.suspension_travel = 0.3
		wheel.damping_compression = 4.0
		wheel.damping_relaxation = 5.0
	return car


static func _ring() -> StaticBody3D:
	var faces := PackedVector3Array()
	var half := Vector3.RIGHT * LOOP_WIDTH / 2.0
	var from := Vector3.ZERO
	for segment in LOOP_SEGMENTS:
		var angle := TAU * LOOP_SHARE * (segment + 1) / LOOP_SEGMENTS
		var to := Vector3(0.0, 1.0 - cos(angle), sin(angle)) * LOOP_RADIUS
		faces.append_array([from + half, to + half, from - half, from - half, to + half, to - half])
		from = to
	return KitProps.surface(faces)
