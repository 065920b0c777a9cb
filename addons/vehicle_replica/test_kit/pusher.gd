extends RefCounted
## Moves a vehicle by pushing it from outside, for when its controls are not known. Its replicas do
## not feel these pushes, so they do a little worse than in the game.

const KitPosture := preload("posture.gd")

## In m/s², enough to slide a box along the ground.
const STRONGEST := 15.0

## The direction of travel from rest, in the body's axes.
var forward: Vector3


func drive(body: RigidBody3D, speed: float, turn_rate: float) -> void:
	var velocity := body.linear_velocity.slide(Vector3.UP)
	var facing := KitPosture.of(body).basis * forward
	var along := (velocity if velocity.length() > 1.0 else facing.slide(Vector3.UP)).normalized()
	# A vehicle that was knocked backwards reports a negative speed.
	var push := along * (absf(speed) - velocity.dot(along)) * 4.0
	push += Vector3.UP.cross(velocity) * turn_rate
	body.apply_central_force(push.limit_length(STRONGEST) * body.mass)
	var inverse_inertia := body.get_inverse_inertia_tensor().y.y
	if turn_rate != 0.0 and inverse_inertia > 0.0:
		var missing := turn_rate - body.angular_velocity.y
		body.apply_torque(Vector3.UP * missing * 8.0 / inverse_inertia)


func _to_string() -> String:
	return "pushed from outside, as no throttle and steering were found among its controls"
