extends RigidBody3D
## A car with its own `_integrate_forces` and ray-cast wheels.

const Props = preload("res://addons/vehicle_replica/test_kit/props.gd")

var throttle = 0.0
var turn = 0.0
var calls_integrate = true


func _init():
	mass = Props.CAR_MASS
	add_child(Props.box_shape(Props.CAR_SIZE))


func _integrate_forces(state):
	if calls_integrate and has_node("Replica"):
		$Replica.integrate(state)
	var axes = state.transform.basis
	for corner in [Vector2(1, 1), Vector2(-1, 1), Vector2(1, -1), Vector2(-1, -1)]:
		var arm = axes * Vector3(corner.x * 0.8, 0.0, corner.y * 1.4)
		var from = state.transform.origin + arm
		var ray = PhysicsRayQueryParameters3D.create(from, from - axes.y * 0.85, 1, [get_rid()])
		var hit = state.get_space_state().intersect_ray(ray)
		if hit:
			var velocity = state.get_velocity_at_local_position(arm)
			var lift = (0.85 - from.distance_to(hit.position)) * 30.0 - velocity.dot(axes.y) * 2.5
			var side = axes.x.rotated(axes.y, turn if corner.y > 0 else 0.0)
			var grip = clampf(-velocity.dot(side) * 3.0, -2.4, 2.4)
			state.apply_force(
				(hit.normal * maxf(lift, 0) + side * grip + axes.z * throttle) * mass, arm
			)


## A slalom whose replica is given the controls and `integration`.
static func slalom(integration):
	var scenario = preload("res://addons/vehicle_replica/test_kit/scenario.gd").new()
	var actor = scenario.add_actor()
	actor.start_velocity = Vector3.BACK * 18.0
	actor.build = func():
		var car = new()
		car.child_entered_tree.connect(_set_up.bind(integration))
		return car
	actor.drive = func(car, time):
		car.throttle = 0.5
		car.turn = 0.07 * cos(time * 2.0)
	return scenario


static func _set_up(node, integration):
	if node is VehicleReplica and node.controls.is_empty():
		node.integration = integration
		for path in ["throttle", "turn"]:
			var control = SyncedProperty.new()
			control.path = path
			control.precision = 0.001
			node.controls.append(control)
