@tool
extends MeshInstance3D
## One vehicle in one layer: a solid box where that peer simulates it, an outline as a replica.

const ViewerTrack := preload("track.gd")
const SHADER := preload("car.gdshader")

var _track: ViewerTrack
var _paint := ShaderMaterial.new()


func _init(track: ViewerTrack, colour: Color) -> void:
	_track = track
	var box := track.bounds.size.max(Vector3.ONE * 0.3)
	mesh = BoxMesh.new()
	custom_aabb = AABB(-box / 2.0, box)
	material_override = _paint
	_paint.shader = SHADER
	_paint.set_shader_parameter(&"colour", colour)
	_paint.set_shader_parameter(&"half_size", box / 2.0)


func show_time(time: float) -> void:
	visible = _track.tick_at(time) >= 0
	if visible:
		var is_authority := _track.is_authority_at(time)
		transform = _track.pose_at(time).translated_local(_track.bounds.get_center())
		_paint.set_shader_parameter(&"fill", 0.55 if is_authority else 0.06)
		_paint.render_priority = 0 if is_authority else 1
