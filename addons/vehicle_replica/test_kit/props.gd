extends RefCounted
## The standard vehicles and scenery: physics only, with nothing to draw. Vehicles face +Z.

const CAR_SIZE := Vector3(1.8, 0.9, 4.2)
const CAR_MASS := 1200.0
const TRUCK_SIZE := Vector3(2.4, 1.8, 7.0)
const TRUCK_MASS := 7000.0
const BIKE_SIZE := Vector3(0.8, 0.9, 2.1)
const BIKE_MASS := 260.0
const WHEEL_RADIUS := 0.35
## From the ground to the underside of a vehicle at rest.
const CLEARANCE := 0.31


## A box on four wheels, driven at the rear.
static func vehicle(size: Vector3 = CAR_SIZE, mass: float = CAR_MASS) -> VehicleBody3D:
	var body := VehicleBody3D.new()
	body.mass = mass
	body.add_child(box_shape(size))
	for corner: Vector2 in [Vector2(1, 1), Vector2(-1, 1), Vector2(1, -1), Vector2(-1, -1)]:
		var wheel := VehicleWheel3D.new()
		wheel.position = Vector3(corner.x * 0.46, -0.5, corner.y * 0.32) * size + Vector3.UP * 0.2
		wheel.use_as_steering = corner.y > 0.0
		wheel.use_as_traction = corner.y < 0.0
		wheel.wheel_radius = WHEEL_RADIUS
		wheel.wheel_rest_length = 0.22
		wheel.wheel_friction_slip = 1.0
		wheel.suspension_stiffness = 40.0
		wheel.suspension_max_force = mass * 20.0
		wheel.damping_compression = 2.0
		wheel.damping_relaxation = 2.5
		body.add_child(wheel)
	return body


## A standard car for close racing: low, slippery at its sides, with no drag, much grip, and all
## four wheels driven.
static func racer(mass: float = CAR_MASS) -> VehicleBody3D:
	var body := vehicle(CAR_SIZE, mass)
	body.can_sleep = false
	body.center_of_mass_mode = RigidBody3D.CENTER_OF_MASS_MODE_CUSTOM
	body.center_of_mass = Vector3.DOWN * 0.3
	body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	body.physics_material_override = PhysicsMaterial.new()
	body.physics_material_override.friction = 0.2
	for wheel: VehicleWheel3D in body.find_children("*", "VehicleWheel3D", false, false):
		wheel.use_as_traction = true
		wheel.wheel_friction_slip = 1.8 if wheel.use_as_steering else 2.25
		wheel.suspension_stiffness = 50.0
	return body


## The controls of such a vehicle, with the ranges that a server needs.
static func controls(mass: float) -> Array[SyncedProperty]:
	var ranges: Dictionary[String, Array] = {
		"steering": [-1.0, 1.0, 0.002],
		"engine_force": [-8.0 * mass, 8.0 * mass, 1.0],
		"brake": [0.0, mass / 8.0, 0.05],
	}
	var list: Array[SyncedProperty] = []
	for path in ranges:
		var control := SyncedProperty.new()
		control.path = path
		control.min_value = ranges[path][0]
		control.max_value = ranges[path][1]
		control.precision = ranges[path][2]
		list.append(control)
	return list


## Where a vehicle of [param size] stands at rest on the ground at [param spot].
static func standing(spot: Vector2, heading: float, size: Vector3 = CAR_SIZE) -> Transform3D:
	return Transform3D(
		Basis(Vector3.UP, heading), Vector3(spot.x, CLEARANCE + size.y / 2.0, spot.y)
	)


## A loose box.
static func crate(size: Vector3, mass: float) -> RigidBody3D:
	var body := RigidBody3D.new()
	body.mass = mass
	body.add_child(box_shape(size))
	return body


## A large, light and bouncy ball.
static func ball(radius: float, mass: float) -> RigidBody3D:
	var shape := SphereShape3D.new()
	shape.radius = radius
	var body := RigidBody3D.new()
	body.mass = mass
	body.linear_damp = 0.3
	body.angular_damp = 0.5
	body.physics_material_override = PhysicsMaterial.new()
	body.physics_material_override.bounce = 0.6
	body.physics_material_override.friction = 0.3
	body.add_child(_holder(shape))
	return body


## Triangles that never move, and are solid from both sides.
static func surface(faces: PackedVector3Array) -> StaticBody3D:
	var shape := ConcavePolygonShape3D.new()
	shape.backface_collision = true
	shape.set_faces(faces)
	var body := StaticBody3D.new()
	body.add_child(_holder(shape))
	return body


## A box that never moves.
static func block(size: Vector3, place: Transform3D) -> StaticBody3D:
	var body := StaticBody3D.new()
	body.transform = place
	body.add_child(box_shape(size))
	return body


## Level ground at height 0.
static func ground() -> StaticBody3D:
	var body := block(Vector3(2000.0, 4.0, 2000.0), Transform3D(Basis(), Vector3.DOWN * 2.0))
	body.name = "Ground"
	return body


static func box_shape(size: Vector3) -> CollisionShape3D:
	var shape := BoxShape3D.new()
	shape.size = size
	return _holder(shape)


static func _holder(shape: Shape3D) -> CollisionShape3D:
	var holder := CollisionShape3D.new()
	holder.name = "Shape"
	holder.shape = shape
	return holder
