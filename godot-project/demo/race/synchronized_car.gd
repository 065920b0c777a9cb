extends "res://examples/online_race/car.gd"
## The race's car, moved by Godot's [MultiplayerSynchronizer] in every frame, as most tutorials have
## it.
##
## The race still needs its seats and its timing. So the addon is left with a transponder, a bare
## node that rides on the real car and has no part in what is seen.

@onready var synchronizer: MultiplayerSynchronizer = $MultiplayerSynchronizer
@onready var _transponder: Node3D = $Transponder


func _ready() -> void:
	_transponder.global_transform = global_transform
	replica.authority_changed.connect(_on_authority_changed)
	replica.teleported.connect(_on_teleported)


func _physics_process(delta: float) -> void:
	super(delta)
	if _transponder.is_multiplayer_authority():
		_transponder.global_transform = global_transform


func _on_authority_changed(_from: int, to: int) -> void:
	set_multiplayer_authority(to, false)
	synchronizer.set_multiplayer_authority(to)


func _on_teleported() -> void:
	if _transponder.is_multiplayer_authority():
		global_transform = _transponder.global_transform
		linear_velocity = Vector3.ZERO
		angular_velocity = Vector3.ZERO
