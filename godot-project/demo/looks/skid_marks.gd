extends MultiMeshInstance3D
## The marks that one tyre leaves on the ground. The newest replace the oldest.

const CAPACITY := 400
## In metres.
const SHORTEST := 0.25
const HEIGHT := 0.015
const RUBBER := Color(0.02, 0.02, 0.02)

## How many pieces it has drawn in all.
var drawn := 0

var _last := Vector3.INF


func _init(width: float) -> void:
	top_level = true
	physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.vertex_color_use_as_albedo = true
	# Below the smoke.
	material.render_priority = -1
	var piece := PlaneMesh.new()
	piece.size = Vector2(width, 1.0)
	piece.material = material
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.use_colors = true
	multimesh.mesh = piece
	multimesh.instance_count = CAPACITY
	multimesh.visible_instance_count = 0


## Continues the mark to the global [param point], on ground that faces [param up], with a
## [param darkness] from 0 to 1.
func draw_to(point: Vector3, up: Vector3, darkness: float) -> void:
	point += up * HEIGHT
	if not _last.is_finite():
		_last = point
	var along := point - _last
	if along.length() < SHORTEST:
		return
	var shape := Basis(up.cross(along).normalized(), up, along)
	multimesh.set_instance_transform(drawn % CAPACITY, Transform3D(shape, _last + along / 2.0))
	multimesh.set_instance_color(drawn % CAPACITY, Color(RUBBER, lerpf(0.3, 0.85, darkness)))
	drawn += 1
	multimesh.visible_instance_count = mini(drawn, CAPACITY)
	_last = point


## Ends the mark. The next one starts afresh.
func lift() -> void:
	_last = Vector3.INF
