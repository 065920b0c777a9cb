extends "encounter.gd"
## One player's car tows another's from rest for 10 s. Every peer has the link between the two, as
## it would in a game.

const KINDS: Array[String] = ["tow_rope", "tow_cable", "tow_joint"]
## Between the cars' centres, in metres.
const LINE_LENGTH := 9.0
const BAR_LENGTH := 5.0
## The rope's pull for each metre of stretch, and for each m/s of stretching, in newtons.
const ROPE_SPRING := 20_000.0
const ROPE_DAMPING := 3000.0
## A cable is this many times as stiff.
const CABLE := 5.0
## The push of the tug's engine, in newtons.
const PULL := 3000.0


func _tow_rope() -> void:
	_add_pair(LINE_LENGTH)
	rules.append(_pull.bind(1.0))


func _tow_cable() -> void:
	_add_pair(LINE_LENGTH)
	rules.append(_pull.bind(CABLE))


func _tow_joint() -> void:
	_add_pair(BAR_LENGTH)
	rules.append(_couple)


func _add_pair(apart: float) -> void:
	duration = SETTLING + 10.0
	_add_racer(Vector2.ZERO).drive = func(car: VehicleBody3D, time: float) -> void:
		car.engine_force = PULL / 4.0 if time > SETTLING else 0.0
	_add_racer(Vector2(_vary(-0.2, 0.2), -apart))


static func _pull(bodies: Array, time: float, stiffness: float) -> void:
	var tug: RigidBody3D = bodies[0]
	var towed: RigidBody3D = bodies[1]
	var line := tug.global_position - towed.global_position
	if time > SETTLING and line.length() > LINE_LENGTH:
		var way := line.normalized()
		var stretching := (tug.linear_velocity - towed.linear_velocity).dot(way)
		var tension := ROPE_SPRING * (line.length() - LINE_LENGTH) + ROPE_DAMPING * stretching
		tug.apply_central_force(-way * maxf(tension, 0.0) * stiffness)
		towed.apply_central_force(way * maxf(tension, 0.0) * stiffness)


static func _couple(bodies: Array, time: float) -> void:
	var tug: RigidBody3D = bodies[0]
	var towed: RigidBody3D = bodies[1]
	if time > SETTLING and not tug.get_parent().has_node("Hitch"):
		var hitch := PinJoint3D.new()
		hitch.name = "Hitch"
		hitch.position = tug.position.lerp(towed.position, 0.5) + Vector3.DOWN * 0.3
		tug.add_sibling(hitch)
		hitch.node_a = tug.get_path()
		hitch.node_b = towed.get_path()
