extends Node
## Works the controls of a car, on one peer only. The others get them from the addon.

## The car should go to [param place], but the server simulates it and must do that.
signal reset_wanted(place: Transform3D)

const Arena := preload("arena.gd")

## In metres a second squared.
const ACCELERATION := 8.0
const BRAKING := 11.0
const BURN_OUT := 16.0
const LOCK_UP := 26.0
## In metres a second.
const TOP_SPEED := 32.0
const TOP_REVERSE_SPEED := 12.0
## In radians at a standstill, and in radians a second.
const STEERING_LOCK := 0.6
const STEERING_RATE := 2.5
## A car that is stranded for this many seconds is reset.
const RESCUE_AFTER := 2.0

var car: VehicleBody3D
## From -1 to 1. Against the direction of travel, it brakes.
var throttle := 0.0
## From -1 for right to 1 for left.
var turn := 0.0
var braking := false
## Gives the driven wheels more than they can put down.
var burning_out := false
## Where a reset puts it.
var home: Transform3D
## How far from the origin it may go.
var bounds := Arena.RADIUS

var _replica: VehicleReplica
var _stranded_for := 0.0


func _init(to_drive: VehicleBody3D, replica: VehicleReplica) -> void:
	car = to_drive
	_replica = replica
	home = car.global_transform


func _physics_process(delta: float) -> void:
	if not _is_in_charge():
		return
	_decide(delta)
	_work_controls(delta)
	_stranded_for = _stranded_for + delta if _is_stranded() else 0.0
	if _stranded_for > RESCUE_AFTER:
		reset()


## Puts the car back at its start, on every peer. It drops from above whatever may stand there.
func reset() -> void:
	_stranded_for = 0.0
	var place := home.translated(Vector3.UP * 1.2)
	if _replica.is_multiplayer_authority():
		_replica.teleport(place)
	else:
		reset_wanted.emit(place)


func forward_speed() -> float:
	return car.linear_velocity.dot(car.global_basis.z)


## Whether it works the controls now. By default, while this peer has the driver's seat.
func _is_in_charge() -> bool:
	return _replica.is_driven_here()


## Whether this peer simulates the car with nobody at the wheel.
func _is_empty_here() -> bool:
	return car.is_multiplayer_authority() and _replica.get_driver() == 0


## Whether it needs a reset, if this lasts.
func _is_stranded() -> bool:
	return _is_overturned() or car.global_position.length() > bounds


func _is_overturned() -> bool:
	return car.global_basis.y.y < 0.5


## Override this to set [member throttle], [member turn] and [member braking] in each tick.
func _decide(_delta: float) -> void:
	pass


func _work_controls(delta: float) -> void:
	var speed := forward_speed()
	var is_stopping := braking or throttle * speed < -1.0
	var reserve := maxf(1.0 - absf(speed) / (TOP_SPEED if speed > 0.0 else TOP_REVERSE_SPEED), 0.0)
	# The force is for each of two driven wheels, and the brake is an impulse for each of four.
	var push := (BURN_OUT if burning_out else throttle * ACCELERATION) * reserve
	var drag := LOCK_UP if braking and absf(speed) > 1.0 else BRAKING
	car.engine_force = 0.0 if is_stopping else push * car.mass / 2.0
	car.brake = drag * car.mass * delta / 4.0 if is_stopping else 0.0
	var lock := STEERING_LOCK / (1.0 + speed * speed / 120.0)
	car.steering = move_toward(car.steering, turn * lock, STEERING_RATE * delta)
