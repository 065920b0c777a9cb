extends RigidBody3D
## A craft that faces +X, with controls of its own, which it reads and uses in the same tick.

var power := 0.0
var rudder := 0.0


func _physics_process(_delta: float) -> void:
	if $VehicleReplica.is_driven_here():
		power = Input.get_axis("ui_down", "ui_up")
		rudder = Input.get_axis("ui_left", "ui_right")
	var along := linear_velocity * global_basis
	apply_central_force(global_basis * Vector3(power * 4.0, 0.0, -along.z * 5.0) * mass)
	apply_torque(Vector3.UP * (-rudder * along.x * 0.1 - angular_velocity.y) * mass * 8.0)
