extends RefCounted
## Joins simple coloured shapes into one mesh.

var _surface := SurfaceTool.new()


func _init() -> void:
	_surface.begin(Mesh.PRIMITIVE_TRIANGLES)


func box(size: Vector3, centre: Vector3, colour: Color) -> void:
	var mesh := BoxMesh.new()
	mesh.size = size
	add(mesh, Transform3D(Basis(), centre), colour)


## A box, and its mirror image on the other side of x = 0.
func box_pair(size: Vector3, centre: Vector3, colour: Color) -> void:
	box(size, centre, colour)
	box(size, centre * Vector3(-1, 1, 1), colour)


## A square bar between two points.
func bar(from: Vector3, to: Vector3, thickness: float, colour: Color) -> void:
	var mesh := BoxMesh.new()
	mesh.size = Vector3(thickness, from.distance_to(to), thickness)
	var turn := Quaternion(Vector3.UP, from.direction_to(to))
	add(mesh, Transform3D(Basis(turn), (from + to) / 2.0), colour)


## A bar, and its mirror image on the other side of x = 0.
func bar_pair(from: Vector3, to: Vector3, thickness: float, colour: Color) -> void:
	bar(from, to, thickness, colour)
	bar(from * Vector3(-1, 1, 1), to * Vector3(-1, 1, 1), thickness, colour)


## An upright cylinder, or a cone if [param tip] is less than 1.
func cylinder(radius: float, height: float, place: Transform3D, colour: Color, tip := 1.0) -> void:
	var mesh := CylinderMesh.new()
	mesh.bottom_radius = radius
	mesh.top_radius = radius * tip
	mesh.height = height
	mesh.radial_segments = 16 if tip == 1.0 else 7
	mesh.rings = 0
	add(mesh, place, colour)


func ball(radius: float, centre: Vector3, colour: Color) -> void:
	var mesh := SphereMesh.new()
	mesh.radius = radius
	mesh.height = radius * 2.0
	mesh.radial_segments = 12
	mesh.rings = 6
	add(mesh, Transform3D(Basis(), centre), colour)


## The solid between an outline and its mirror image. Each point's x is the half width there.
func hull(outline: Array[Vector3], colour: Color) -> void:
	var mirror := Vector3(-1, 1, 1)
	var flat := PackedVector2Array()
	for point in outline:
		flat.append(Vector2(point.z, point.y))
	var winding := -1.0 if Geometry2D.is_polygon_clockwise(flat) else 1.0
	var corners := Geometry2D.triangulate_polygon(flat)
	for first in range(0, corners.size(), 3):
		var a := outline[corners[first]]
		var b := outline[corners[first + 1]]
		var c := outline[corners[first + 2]]
		_triangle([a, b, c], Vector3.RIGHT, colour)
		_triangle([a * mirror, b * mirror, c * mirror], Vector3.LEFT, colour)
	for index in outline.size():
		var from := outline[index - 1]
		var to := outline[index]
		var outwards := Vector3(0, from.z - to.z, to.y - from.y) * winding
		_triangle([from, to, to * mirror], outwards, colour)
		_triangle([from, to * mirror, from * mirror], outwards, colour)


## Triangles whose [param corners] run clockwise as seen from the front.
func faces(corners: PackedVector3Array, colour: Color) -> void:
	for first in range(0, corners.size(), 3):
		var points: Array[Vector3] = [corners[first], corners[first + 1], corners[first + 2]]
		_triangle(points, Plane(points[0], points[1], points[2]).normal, colour)


func add(mesh: PrimitiveMesh, place: Transform3D, colour: Color) -> void:
	var arrays := mesh.get_mesh_arrays()
	var vertices: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var normals: PackedVector3Array = arrays[Mesh.ARRAY_NORMAL]
	_surface.set_color(colour)
	for index: int in arrays[Mesh.ARRAY_INDEX]:
		_surface.set_normal(place.basis * normals[index])
		_surface.add_vertex(place * vertices[index])


## Returns the mesh, in a material that shows its colours.
func commit(roughness := 0.9, shaded := true) -> ArrayMesh:
	var material := StandardMaterial3D.new()
	material.vertex_color_use_as_albedo = true
	material.vertex_color_is_srgb = true
	material.roughness = roughness
	if not shaded:
		material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	_surface.set_material(material)
	return _surface.commit()


## Returns the mesh in a node.
func instance(roughness := 0.9, shaded := true) -> MeshInstance3D:
	var node := MeshInstance3D.new()
	node.mesh = commit(roughness, shaded)
	return node


func _triangle(points: Array[Vector3], outwards: Vector3, colour: Color) -> void:
	var normal := Plane(points[0], points[1], points[2]).normal
	if normal.dot(outwards) < 0.0:
		points.reverse()
		normal = -normal
	_surface.set_color(colour)
	_surface.set_normal(normal)
	for point in points:
		_surface.add_vertex(point)
