extends Node3D
## An arcade car that is a rolling sphere. The model beside the sphere shows it, and gives the
## heading.

## In m/s², in radians a second, and the share of the sideways slip that goes in a second.
const THRUST := 14.0
const TURN_RATE := 3.0
const GRIP := 4.0
## How quickly the turn follows the keys, per second.
const AGILITY := 5.0

## The two controls, from -1 to 1.
var throttle := 0.0
var turn := 0.0

var _turn_rate := 0.0

@onready var _sphere: RigidBody3D = $Sphere
@onready var _model: Node3D = $Model
@onready var _replica: VehicleReplica = $VehicleReplica


func _enter_tree() -> void:
	set_multiplayer_authority(name.to_int())


## This runs on every peer. Only reading the keys is the driver's alone.
func _physics_process(delta: float) -> void:
	if _replica.is_driven_here():
		($Model/Camera3D as Camera3D).make_current()
		throttle = Input.get_axis("ui_down", "ui_up")
		turn = Input.get_axis("ui_right", "ui_left")
	var axes := _model.global_basis.orthonormalized()
	var speed := _sphere.linear_velocity.dot(axes.z)
	var wanted := turn * TURN_RATE * clampf(speed / 5.0, -1.0, 1.0)
	_turn_rate = lerpf(_turn_rate, wanted, AGILITY * delta)
	_model.global_rotate(Vector3.UP, _turn_rate * delta)
	_model.global_position = _sphere.global_position
	var slip := _sphere.linear_velocity.dot(axes.x)
	_sphere.apply_central_force((axes.z * throttle * THRUST - axes.x * slip * GRIP) * _sphere.mass)


func _on_teleported() -> void:
	_turn_rate = 0.0
