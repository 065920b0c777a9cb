extends RefCounted
## Vehicles that are no cars on level ground, each as a scenario with a driver on keys.

const Keys = preload("res://addons/vehicle_replica/test_kit/keys.gd")
const Props = preload("res://addons/vehicle_replica/test_kit/props.gd")
const Scenario = preload("res://addons/vehicle_replica/test_kit/scenario.gd")
const Taps = preload("res://support/taps.gd")

const WALL_RADIUS = 30.0
const PLANET_RADIUS = 60.0
## The bike's steering at full lock, and its lean for each radian of that.
const BIKE_LOCK = 0.035
const LEAN = 18.0


class Boat:
	extends RigidBody3D

	var throttle = 0.0
	var turn = 0.0


## Its rider takes `lean_time` seconds to go from upright to full lean.
static func bike(run_seed, lean_time = 0.4):
	var scenario = _scenario(_bike, Transform3D(Basis(), Vector3.UP * 0.65), 18.0)
	var taps = Taps.new(run_seed, Vector2(0.6, 1.6))
	scenario.actors[0].drive = func(body, time):
		var rate = BIKE_LOCK / lean_time / Engine.physics_ticks_per_second
		body.steering = move_toward(body.steering, taps.at(time) * BIKE_LOCK, rate)
		body.engine_force = 900.0 if body.linear_velocity.length() < 20.0 else 0.0
	scenario.actors[0].preset = "bike"
	scenario.rules.append(func(bodies, _time): _balance(bodies[0]))
	return scenario


## Its replicas need `throttle` and `turn` as controls.
static func boat(run_seed):
	var scenario = _scenario(_boat, Transform3D(), 8.0)
	var taps = Taps.new(run_seed)
	scenario.has_ground = false
	scenario.actors[0].preset = "boat"
	scenario.actors[0].drive = func(body, time):
		body.throttle = 1.0
		body.turn = taps.at(time)
	scenario.rules.append(func(bodies, time): _float(bodies[0], time))
	return scenario


static func wall_ride(run_seed):
	var start = Transform3D(Basis(Vector3.BACK, -PI / 2.0), Vector3.RIGHT * 0.75)
	var scenario = _scenario(_stiff_racer, start, 28.0)
	var taps = Taps.new(run_seed)
	scenario.has_ground = false
	scenario.scenery.append(_wall)
	scenario.actors[0].drive = func(car, time):
		var ahead = car.position + car.global_basis.z * 25.0
		var bearing = Keys.bearing(car.transform, Vector3(ahead.x, taps.at(time) * 2.0, ahead.z))
		_press(car, signf(bearing) * 0.04 * float(absf(bearing) > 0.03), 28.0)
	return scenario


static func planet(run_seed):
	var start = Transform3D(Basis(), Vector3.UP * (PLANET_RADIUS + 0.76))
	var scenario = _scenario(Props.racer, start, 15.0)
	var taps = Taps.new(run_seed)
	scenario.has_ground = false
	scenario.scenery.append(_planet)
	scenario.actors[0].drive = func(car, time): _press(car, taps.at(time) * 0.07, 18.0)
	return scenario


static func _scenario(build, start, speed):
	var scenario = Scenario.new()
	scenario.duration = 20.0
	scenario.spectators.assign([3])
	var actor = scenario.add_actor()
	actor.authority = 2
	actor.build = build
	actor.start = start
	actor.start_velocity = Vector3.BACK * speed
	return scenario


static func _press(car, steering, speed):
	car.steering = move_toward(car.steering, steering, 0.5 / Engine.physics_ticks_per_second)
	car.engine_force = 1800.0 if car.linear_velocity.length() < speed else 0.0


static func _bike():
	var body = VehicleBody3D.new()
	body.mass = 250.0
	body.inertia = Vector3(80, 80, 30)
	body.add_child(Props.box_shape(Vector3(0.4, 0.6, 1.8)))
	body.get_child(0).position.y = 0.2
	for along in [0.75, -0.75]:
		var wheel = VehicleWheel3D.new()
		wheel.position = Vector3(0.0, -0.15, along)
		wheel.use_as_steering = along > 0.0
		wheel.use_as_traction = along < 0.0
		wheel.wheel_radius = 0.33
		wheel.wheel_rest_length = 0.2
		wheel.wheel_friction_slip = 2.5
		wheel.wheel_roll_influence = 0.0
		wheel.suspension_stiffness = 80.0
		wheel.damping_compression = 2.0
		wheel.damping_relaxation = 3.0
		body.add_child(wheel)
	return body


static func _balance(body):
	var nose = body.global_basis.z
	var missing = body.steering * LEAN + asin(clampf(body.global_basis.x.y, -1.0, 1.0))
	body.apply_torque(nose * (-missing * 5000.0 - body.angular_velocity.dot(nose) * 600.0))


static func _boat():
	var body = Boat.new()
	body.mass = 800.0
	body.linear_damp = 0.4
	body.angular_damp = 1.5
	body.add_child(Props.box_shape(Vector3(2.0, 0.8, 5.0)))
	return body


static func _float(body, time):
	var axes = body.global_basis
	for corner in [Vector2(1, 1), Vector2(-1, 1), Vector2(1, -1), Vector2(-1, -1)]:
		var arm = axes * Vector3(corner.x * 0.9, -0.3, corner.y * 2.2)
		var at = body.global_position + arm
		var swell = 0.7 * sin(at.z * 0.25 + time * 1.5) + 0.3 * sin(at.x * 0.4 - time * 2.0)
		if swell > at.y:
			var rising = (body.linear_velocity + body.angular_velocity.cross(arm)).y
			body.apply_force(Vector3.UP * (minf(swell - at.y, 1.0) * 7000.0 - rising * 600.0), arm)
			var keel = -axes.x * body.linear_velocity.dot(axes.x) * 300.0
			body.apply_central_force(axes.z * body.throttle * 1500.0 + keel)
			body.apply_torque(Vector3.UP * body.turn * 500.0)


static func _stiff_racer():
	var car = Props.racer()
	for wheel in car.find_children("*", "VehicleWheel3D", false, false):
		wheel.suspension_stiffness = 160.0
		wheel.suspension_max_force = 90_000.0
		wheel.damping_compression = 4.0
		wheel.damping_relaxation = 5.0
	return car


static func _wall():
	var point = func(step, height):
		var angle = TAU * step / 200.0
		return Vector3(1.0 - cos(angle), height, sin(angle)) * WALL_RADIUS
	var faces = PackedVector3Array()
	for step in 200:
		for corner in [[0, -2], [1, -2], [0, 2], [0, 2], [1, -2], [1, 2]]:
			faces.append(point.call(step + corner[0], corner[1]))
	return Props.surface(faces)


static func _planet():
	var ground = StaticBody3D.new()
	var sky = Area3D.new()
	sky.gravity_space_override = Area3D.SPACE_OVERRIDE_REPLACE
	sky.gravity_point = true
	sky.gravity_point_center = Vector3.ZERO
	sky.gravity = 15.0
	ground.add_child(sky)
	for node in [ground, sky]:
		var holder = CollisionShape3D.new()
		holder.shape = SphereShape3D.new()
		holder.shape.radius = PLANET_RADIUS if node == ground else 1000.0
		node.add_child(holder)
	return ground
