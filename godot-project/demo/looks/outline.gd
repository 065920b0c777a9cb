extends Node3D
## A vehicle's green outline on the ground.

const MeshBuilder := preload("mesh_builder.gd")

const MARGIN := 0.2
const THICKNESS := 0.14
const COLOUR := Color("5dffb0")


func _init(size: Vector3) -> void:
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


func _physics_process(_delta: float) -> void:
	_follow()


## Override this to put it in its place in each tick.
func _follow() -> void:
	pass
