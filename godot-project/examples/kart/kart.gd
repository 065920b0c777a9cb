extends CharacterBody3D
## An arcade kart that the script slides about. Space drifts, and a long drift ends in a boost.

## In m/s, in m/s², and in radians a second.
const TOP_SPEED := 18.0
const THRUST := 9.0
const TURN_RATE := 1.5
## How quickly the turn follows the keys, per second.
const AGILITY := 8.0
## The share of the sideways slip that goes in a second.
const GRIP := 8.0
const DRIFT_GRIP := 1.8
## The share of the speed that goes in a second of pushing against something.
const CRASH_DRAG := 3.0
## A drift turns this many times as tightly. One of this many seconds earns so many m/s.
const DRIFT_TURN := 1.4
const CHARGE_TIME := 0.8
const BOOST := 6.0

## The three controls.
var throttle := 0.0
var turn := 0.0
var drifting := false
## For how many seconds it has drifted. It is synced, since the sparks and the boost go by it.
var charge := 0.0

var _speed := 0.0
var _turn_rate := 0.0

@onready var _replica: VehicleReplica = $VehicleReplica
@onready var _sparks: Node3D = $Sparks


func _enter_tree() -> void:
	set_multiplayer_authority(name.to_int())


## This runs on every peer. Only reading the keys is the driver's alone.
func _physics_process(delta: float) -> void:
	if _replica.is_driven_here():
		($Camera3D as Camera3D).make_current()
		throttle = Input.get_axis("ui_down", "ui_up")
		turn = Input.get_axis("ui_right", "ui_left")
		drifting = Input.is_action_pressed("ui_select")
	var wanted := turn * TURN_RATE * clampf(velocity.dot(global_basis.z) / 5.0, -1.0, 1.0)
	_turn_rate = lerpf(_turn_rate, wanted * (DRIFT_TURN if drifting else 1.0), AGILITY * delta)
	rotate_y(_turn_rate * delta)

	var own := velocity * global_basis
	_speed = lerpf(_speed, own.z, CRASH_DRAG * delta)
	_speed = move_toward(_speed, throttle * TOP_SPEED, THRUST * delta)
	if not drifting and charge > CHARGE_TIME:
		_speed += BOOST
	own.z = _speed
	own.x = lerpf(own.x, 0.0, (DRIFT_GRIP if drifting else GRIP) * delta)
	charge = charge + absf(turn) * delta if drifting else 0.0
	_sparks.visible = charge > CHARGE_TIME
	velocity = global_basis * own + get_gravity() * delta
	move_and_slide()


func _on_teleported() -> void:
	_speed = velocity.dot(global_basis.z)
	_turn_rate = 0.0
