extends VehicleBody3D
## The README's car.


func _enter_tree() -> void:
	set_multiplayer_authority(name.to_int())


func _physics_process(_delta: float) -> void:
	if $VehicleReplica.is_driven_here():
		steering = Input.get_axis("ui_right", "ui_left") * 0.4
		engine_force = Input.get_axis("ui_down", "ui_up") * 3000.0
