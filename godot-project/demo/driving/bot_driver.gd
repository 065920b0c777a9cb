extends "driver.gd"
## Rams another car, drives off to get a run-up, and comes again.

## In metres a second.
const CRUISING_SPEED := 17.0
const CORNERING_SPEED := 9.0
## In metres.
const RUN_UP := 35.0
const RAMMING_DISTANCE := 5.0
## In seconds.
const STUCK_AFTER := 1.0
const REVERSING_TIME := 1.5
const LONGEST_LEAD := 1.0
## It is reset after getting stuck this many times without regaining speed.
const ATTEMPTS := 3

var _target: RigidBody3D
var _is_retreating := false
var _retreat := Vector3.ZERO
var _stuck_for := 0.0
var _reversing_for := 0.0
var _attempts := 0


func _init(to_drive: VehicleBody3D, replica: VehicleReplica, target: RigidBody3D) -> void:
	super(to_drive, replica)
	_target = target


func _decide(delta: float) -> void:
	_choose_phase()
	_watch_progress(delta)
	var goal := car.to_local(_retreat if _is_retreating else _interception())
	var bearing := atan2(goal.x, goal.z)
	var speed := _cruising_speed() if absf(bearing) < 0.6 else CORNERING_SPEED
	turn = clampf(bearing * 2.5, -1.0, 1.0)
	throttle = clampf(speed - forward_speed(), -1.0, 1.0)
	if _reversing_for > 0.0:
		turn = -signf(bearing)
		throttle = -1.0


func _cruising_speed() -> float:
	return CRUISING_SPEED


func _choose_phase() -> void:
	var distance := car.global_position.distance_to(_target.global_position)
	if _is_retreating:
		_is_retreating = distance < RUN_UP and car.global_position.distance_to(_retreat) > 8.0
	elif distance < RAMMING_DISTANCE:
		_is_retreating = true
		var across := Vector3.FORWARD.rotated(Vector3.UP, _azimuth(_target.global_position))
		_retreat = across * Arena.RADIUS * 0.6


func _watch_progress(delta: float) -> void:
	var speed := absf(forward_speed())
	_reversing_for -= delta
	_stuck_for = _stuck_for + delta if speed < 1.5 and _reversing_for <= 0.0 else 0.0
	if speed > CORNERING_SPEED / 2.0:
		_attempts = 0
	if _stuck_for > STUCK_AFTER:
		_reversing_for = REVERSING_TIME
		_attempts += 1
	if _attempts > ATTEMPTS:
		_attempts = 0
		reset()


## Where the target will be by the time that this car gets there.
func _interception() -> Vector3:
	if not _target.visible:
		return Vector3.ZERO
	var apart := _target.global_position - car.global_position
	var closing := (car.linear_velocity - _target.linear_velocity).dot(apart.normalized())
	var lead := minf(apart.length() / maxf(closing, 1.0), LONGEST_LEAD)
	return (_target.global_position + _target.linear_velocity * lead).limit_length(Arena.RADIUS - 2)


func _azimuth(point: Vector3) -> float:
	return atan2(point.x, point.z)
