extends VehicleBody3D
## A car that is named after its driver's peer id.

@onready var _replica: VehicleReplica = $VehicleReplica


func _enter_tree() -> void:
	set_multiplayer_authority(name.to_int())


func _physics_process(_delta: float) -> void:
	if _replica.is_driven_here():
		($Camera3D as Camera3D).make_current()
		steering = Input.get_axis("ui_right", "ui_left") * 0.4
		engine_force = Input.get_axis("ui_down", "ui_up") * 3000.0
