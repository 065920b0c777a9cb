extends VehicleBody3D
## From docs/seats.md.


func _enter_tree() -> void:
	set_multiplayer_authority(name.get_slice("_", 0).to_int())


func _physics_process(_delta: float) -> void:
	if $VehicleReplica.is_driven_here():
		var player := name.get_slice("_", 1)
		steering = Input.get_axis("right_" + player, "left_" + player) * 0.4
		engine_force = Input.get_axis("back_" + player, "forward_" + player) * 3000.0
