extends Camera3D
## Follows the subject of a screen from behind and above.

const Screen := preload("../screen.gd")

## How far it is behind what it looks at, in metres.
const DISTANCE := 10.0
## It looks at a point this far from the subject.
const LOOK_AHEAD := Vector3(0, 0.7, 1.6)
## How quickly it swings behind the subject, per second.
const TURN_RATE := 3.5
## How much further it backs away for each metre between the subject and its companion.
const ZOOM := 0.11

var screen: Screen

var _heading := NAN


func _init() -> void:
	# It moves in each frame, after the subject's interpolated transform.
	physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	fov = 62.0
	near = 0.5
	far = 1000.0


func _process(delta: float) -> void:
	if not is_instance_valid(screen.subject) or not screen.subject.is_inside_tree():
		return
	keep_aspect = (
		KEEP_HEIGHT if get_viewport().get_visible_rect().size.aspect() > 1.0 else KEEP_WIDTH
	)
	var pose := screen.subject.get_global_transform_interpolated()
	var wanted := screen.camera_heading
	if is_nan(wanted):
		wanted = atan2(pose.basis.z.x, pose.basis.z.z)
	var ease_share := 1.0 - exp(-TURN_RATE * delta)
	_heading = wanted if is_nan(_heading) else lerp_angle(_heading, wanted, ease_share)

	var other := pose.origin
	if screen.companion:
		other = screen.companion.get_global_transform_interpolated().origin
		other.y = pose.origin.y
	var ahead := LOOK_AHEAD.rotated(Vector3.UP, atan2(pose.basis.z.x, pose.basis.z.z))
	var focus := pose.origin.lerp(other, 0.5) + ahead
	var zoom := 1.0 + ZOOM * pose.origin.distance_to(other)
	var offset := Vector3(0.0, screen.camera_height, -DISTANCE)
	look_at_from_position(focus + offset.rotated(Vector3.UP, _heading) * zoom, focus)
