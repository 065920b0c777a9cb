extends Node3D
## Sky, sun, ground, trees and hills around a round, paved area at the origin. None of it collides.

const Daylight := preload("daylight.tscn")
const MeshBuilder := preload("mesh_builder.gd")
const BARRIER_SHADER := preload("barrier.gdshader")
const GROUND_SHADER := preload("ground.gdshader")

const TREES := 240
## How far trees keep from the paved area and from the middle of a road, in metres.
const VERGE := 22.0
const HILLS := 36

var _radius: float
var _clearing: float
var _roads: Array[Vector2]
var _random := RandomNumberGenerator.new()


## Each of up to three [param roads] is the direction of a straight road through the origin. No tree
## stands within [param clearing] metres.
func _init(paved_radius: float, roads: Array[Vector2] = [], clearing: float = 0.0) -> void:
	_clearing = maxf(clearing, paved_radius)
	_radius = paved_radius
	_roads = roads
	_random.seed = 1
	add_child(Daylight.instantiate())
	add_child(_ground())
	add_child(_trees())
	add_child(_hills())


## Makes visible the test kit's blocks among the children of [param world].
func paint_obstacles(world: Node) -> void:
	var material := ShaderMaterial.new()
	material.shader = BARRIER_SHADER
	for block: Node3D in world.find_children("*", "StaticBody3D", false, false):
		if block.name != &"Ground":
			var holder: CollisionShape3D = block.get_node("Shape")
			var mesh := BoxMesh.new()
			mesh.size = (holder.shape as BoxShape3D).size
			mesh.material = material
			var look := MeshInstance3D.new()
			look.mesh = mesh
			block.add_child(look)


func _ground() -> MeshInstance3D:
	var material := ShaderMaterial.new()
	material.shader = GROUND_SHADER
	material.set_shader_parameter("paved_radius", _radius)
	material.set_shader_parameter("road_count", _roads.size())
	material.set_shader_parameter("roads", PackedVector2Array(_roads))
	var plane := PlaneMesh.new()
	plane.size = Vector2(1600, 1600)
	plane.subdivide_width = 15
	plane.subdivide_depth = 15
	plane.material = material
	var ground := MeshInstance3D.new()
	ground.mesh = plane
	ground.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	return ground


func _trees() -> MultiMeshInstance3D:
	var tree := MeshBuilder.new()
	tree.box(Vector3(0.4, 2.0, 0.4), Vector3.UP, Color("5b4130"))
	for tier in 3:
		var place := Transform3D(Basis(Vector3.UP, tier), Vector3.UP * (2.8 + tier * 1.4))
		tree.cylinder(2.0 - tier * 0.45, 3.0, place, Color("234d2c").lightened(tier * 0.05), 0.0)
	var wood := MultiMesh.new()
	wood.transform_format = MultiMesh.TRANSFORM_3D
	wood.mesh = tree.commit()
	wood.instance_count = TREES
	var trees := MultiMeshInstance3D.new()
	trees.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	trees.multimesh = wood
	trees.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	for index in TREES:
		var spot := _spot_for_tree()
		var size := Basis.from_scale(Vector3.ONE * _random.randf_range(0.7, 1.4))
		wood.set_instance_transform(index, Transform3D(size, Vector3(spot.x, 0, spot.y)))
	return trees


func _spot_for_tree() -> Vector2:
	var distance := _clearing + VERGE + 140.0 * _random.randf() ** 1.5
	var spot := Vector2.from_angle(_random.randf() * TAU) * distance
	for road in _roads:
		if absf(road.cross(spot)) < VERGE:
			return _spot_for_tree()
	return spot


func _hills() -> MeshInstance3D:
	var builder := MeshBuilder.new()
	for index in HILLS:
		var height := _random.randf_range(25.0, 70.0)
		var spot := Vector3(0, height / 2.0 - 1.0, _random.randf_range(480.0, 620.0))
		var place := Transform3D(Basis(), spot).rotated(Vector3.UP, TAU * index / HILLS)
		builder.cylinder(_random.randf_range(110.0, 170.0), height, place, Color("3c5a55"), 0.08)
	var hills := builder.instance()
	hills.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	return hills
