extends "outline.gd"
## An outline on level ground, which moves along a recorded track.

const Track := preload("res://addons/vehicle_replica/test_kit/track.gd")

var _track: Track
var _clock: Callable


## [param clock] returns the time on the track.
func _init(size: Vector3, track: Track, clock: Callable) -> void:
	super(size)
	_track = track
	_clock = clock
	_follow()


func _follow() -> void:
	if _track.times.size() > 1:
		var pose := _track.pose_at(_clock.call())
		position = Vector3(pose.origin.x, 0.02, pose.origin.z)
		rotation.y = atan2(pose.basis.z.x, pose.basis.z.z)
