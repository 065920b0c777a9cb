extends Node3D
## A vehicle's outline on the ground, which moves along a recorded track.

const MeshBuilder := preload("mesh_builder.gd")
const Track := preload("res://addons/vehicle_replica/test_kit/track.gd")

const MARGIN := 0.2
const THICKNESS := 0.1
const COLOUR := Color("5dffb0")

var _track: Track
var _clock: Callable


## [param clock] returns the time on the track.
func _init(size: Vector3, track: Track, clock: Callable) -> void:
	_track = track
	_clock = clock
	# It must read the clock after the stage has moved it on.
	process_physics_priority = 1
	var edges := MeshBuilder.new()
	var corner := Vector3(size.x / 2.0 + MARGIN, 0.0, size.z / 2.0 + MARGIN)
	var side := Vector3(THICKNESS, 0.02, corner.z * 2.0 + THICKNESS)
	edges.box_pair(side, Vector3.RIGHT * corner.x, COLOUR)
	for end: float in [-corner.z, corner.z]:
		edges.box(Vector3(corner.x * 2.0, 0.02, THICKNESS), Vector3.BACK * end, COLOUR)
	var outline := edges.instance(1.0, false)
	outline.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	add_child(outline)
	_follow()


func _physics_process(_delta: float) -> void:
	_follow()


func _follow() -> void:
	if _track.times.size() > 1:
		var pose := _track.pose_at(_clock.call())
		position = Vector3(pose.origin.x, 0.02, pose.origin.z)
		rotation.y = atan2(pose.basis.z.x, pose.basis.z.z)
