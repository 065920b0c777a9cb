extends StaticBody3D
## Builds a road with walls along the track that is its parent. Your own model can take its place.

const Track := preload("track.gd")

## The cross-section from right to left and back below, in metres aside and up.
const SECTION: Array[Vector2] = [
	Vector2(-9.6, -1.0),
	Vector2(-9.6, 1.2),
	Vector2(-9.0, 1.2),
	Vector2(-9.0, 0.0),
	Vector2(-7.8, 0.0),
	Vector2(7.8, 0.0),
	Vector2(9.0, 0.0),
	Vector2(9.0, 1.2),
	Vector2(9.6, 1.2),
	Vector2(9.6, -1.0),
	Vector2(-9.6, -1.0),
]
## The two colours in which its strips are striped, from the middle one outwards.
const LIGHT: Array[Color] = [
	Color("55575c"), Color("e6e6e0"), Color("d9d9d4"), Color("d9d9d4"), Color("a8a69c")
]
const DARK: Array[Color] = [
	Color("4d4f54"), Color("c8322b"), Color("3a6ea8"), Color("3a6ea8"), Color("a8a69c")
]
const LINE := Color("f0f0e8")
## The length of a piece, in metres.
const PIECE := 3.0


func _ready() -> void:
	var track: Track = get_parent()
	var count := roundi(track.curve.get_baked_length() / PIECE)
	var step := track.curve.get_baked_length() / count
	var tool := SurfaceTool.new()
	tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	tool.set_smooth_group(-1)
	var faces := PackedVector3Array()
	for piece in count:
		var ends: Array[Transform3D] = [track.pose(piece * step), track.pose((piece + 1) * step)]
		for strip in SECTION.size() - 1:
			var colour: Color = (DARK if piece % 2 else LIGHT)[mini(absi(strip - 4), 4)]
			tool.set_color(LINE if piece == 0 else colour)
			for corner: Vector2i in [
				Vector2i(0, 0),
				Vector2i(0, 1),
				Vector2i(1, 1),
				Vector2i(0, 0),
				Vector2i(1, 1),
				Vector2i(1, 0)
			]:
				var spot := SECTION[strip + corner.y]
				faces.append(ends[corner.x] * Vector3(spot.x, spot.y, 0.0))
				tool.add_vertex(faces[-1])
	tool.generate_normals()
	($Mesh as MeshInstance3D).mesh = tool.commit()
	var shape := ConcavePolygonShape3D.new()
	shape.set_faces(faces)
	($Shape as CollisionShape3D).shape = shape
