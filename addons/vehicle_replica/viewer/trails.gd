@tool
extends MeshInstance3D
## The chosen vehicle's path in each layer around the present, and its snapshots as red crosses.

const ViewerReplay := preload("replay.gd")
const ViewerTrack := preload("track.gd")

const SECONDS := 2.0
const SNAPSHOT_COLOUR := Color("ff5252")
const CROSS := 0.09

var _lines := ImmediateMesh.new()
var _points := PackedVector3Array()
var _colours := PackedColorArray()


func _init() -> void:
	var paint := StandardMaterial3D.new()
	paint.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	paint.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	paint.vertex_color_use_as_albedo = true
	paint.vertex_color_is_srgb = true
	paint.render_priority = 2
	material_override = paint
	mesh = _lines


func show_replay(replay: ViewerReplay) -> void:
	_points.clear()
	_colours.clear()
	for layer in replay.layers:
		if layer.shown and replay.vehicle in layer.tracks:
			_add_path(layer.tracks[replay.vehicle], layer.colour, replay.time)
			_add_snapshots(layer.tracks[replay.vehicle], replay.time)
	_lines.clear_surfaces()
	if _points.is_empty():
		return
	_lines.surface_begin(Mesh.PRIMITIVE_LINES)
	for index in _points.size():
		_lines.surface_set_color(_colours[index])
		_lines.surface_add_vertex(_points[index])
	_lines.surface_end()


func _add_path(track: ViewerTrack, colour: Color, time: float) -> void:
	var first := maxi(track.times.bsearch(time - SECONDS), 1)
	for tick in range(first, track.times.bsearch(time + SECONDS)):
		var shade := Color(colour, 1.0 if track.times[tick] <= time else 0.35)
		_add_line(track.transforms[tick - 1].origin, track.transforms[tick].origin, shade)


func _add_snapshots(track: ViewerTrack, time: float) -> void:
	for sent in track.reports:
		if sent <= time and sent > time - SECONDS:
			var place := track.reports[sent]
			for axis: Vector3 in [Vector3.RIGHT, Vector3.UP, Vector3.BACK]:
				_add_line(place - axis * CROSS, place + axis * CROSS, SNAPSHOT_COLOUR)


func _add_line(from: Vector3, to: Vector3, colour: Color) -> void:
	_points.append_array([from, to])
	_colours.append_array([colour, colour])
