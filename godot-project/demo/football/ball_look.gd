extends MeshInstance3D
## Draws the ball that is its parent, with a tag that says whether this peer simulates it.

const NameTag := preload("../looks/name_tag.gd")
const Pitch := preload("pitch.gd")
const SHADER := preload("ball.gdshader")

var _tag: NameTag


func _init(replica: VehicleReplica) -> void:
	var material := ShaderMaterial.new()
	material.shader = SHADER
	var sphere := SphereMesh.new()
	sphere.radius = Pitch.BALL_RADIUS
	sphere.height = Pitch.BALL_RADIUS * 2.0
	sphere.radial_segments = 32
	sphere.rings = 16
	sphere.material = material
	mesh = sphere
	_tag = NameTag.new(replica, 0.0)
	_tag.has_seat = false
	# It must not roll with the ball.
	_tag.top_level = true
	_tag.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	add_child(_tag)


func _process(_delta: float) -> void:
	_tag.position = (
		get_global_transform_interpolated().origin + Vector3.UP * Pitch.BALL_RADIUS * 1.3
	)
