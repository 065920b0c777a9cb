extends VehicleBody3D
## A car that starts empty. The host's ledger sets its authority.

@onready var _replica: VehicleReplica = $VehicleReplica


func _physics_process(_delta: float) -> void:
	if _replica.is_driven_here():
		steering = Input.get_axis("ui_right", "ui_left") * 0.4
		engine_force = Input.get_axis("ui_down", "ui_up") * 3000.0
		brake = 0.0
	elif is_multiplayer_authority() and _replica.get_driver() == 0:
		brake = 30.0
