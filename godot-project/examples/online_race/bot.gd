extends RefCounted
## Drives a car along its lane, as fast as the next bend and the other cars allow.

const Track := preload("track.gd")

## A lane's distance from the middle of the road, in metres.
const LANE := 1.3
## How hard it corners, in m/s².
const GRIP := 10.0
const TOP_SPEED := 30.0
## It eases off when it leads the last car by more than this many metres, which keeps the race
## close.
const PACK_LENGTH := 14.0

var _car: RigidBody3D
var _track: Track
var _lane: float


func _init(car: RigidBody3D, track: Track) -> void:
	_car = car
	_track = track
	_lane = LANE * signf((car.position * _road()).x)


## The turn to the left and the throttle, each from -1 to 1.
func decide() -> Vector2:
	var along := _track.along(_car.position)
	var speed := _car.linear_velocity.length()
	var goal := _track.pose(along + 8.0 + 0.4 * speed, _lane).origin * _car.transform
	var wanted := _speed_among_others(along, _speed_for_bend(along + 0.8 * speed))
	return Vector2(6.0 * atan2(goal.x, goal.z), 0.5 * (wanted - speed)).clampf(-1.0, 1.0)


func is_off_the_road() -> bool:
	return _car.global_basis.y.y < 0.3 or _road().origin.distance_to(_car.position) > 9.5


func makes_headway() -> bool:
	return _car.linear_velocity.dot(_road().basis.z) > 1.0


func _road() -> Transform3D:
	return _track.pose(_track.along(_car.position))


func _speed_for_bend(along: float) -> float:
	var turn := _track.pose(along - 12.0).basis.z.angle_to(_track.pose(along + 12.0).basis.z)
	return minf(sqrt(GRIP * 24.0 / maxf(turn, 0.01)), TOP_SPEED)


## It keeps behind a car that is under way, and pushes past one that stands.
func _speed_among_others(along: float, alone: float) -> float:
	var half_lap := _track.curve.get_baked_length() / 2.0
	var speed := alone
	for other in _track.get_children():
		if other is RigidBody3D and other != _car:
			var lead := wrapf(along - _track.along(other.position), -half_lap, half_lap)
			speed = minf(speed, alone * clampf(1.0 - (lead - PACK_LENGTH) * 0.006, 0.8, 1.0))
			if lead < 0.0 and absf((other.position * _car.transform).x) < 2.0:
				speed = minf(speed, maxf(other.linear_velocity.length() - lead - 5.5, 5.0))
	return speed
