extends Node3D
## A tractor and its trailer. The trailer is one of the VehicleReplica's attached bodies, so it
## needs no code.

@onready var _tractor: VehicleBody3D = $Tractor
@onready var _replica: VehicleReplica = $Tractor/VehicleReplica


func _enter_tree() -> void:
	set_multiplayer_authority(name.to_int())


func _physics_process(_delta: float) -> void:
	if _replica.is_driven_here():
		($Tractor/Camera3D as Camera3D).make_current()
		_tractor.steering = Input.get_axis("ui_right", "ui_left") * 0.3
		_tractor.engine_force = Input.get_axis("ui_down", "ui_up") * 10000.0
