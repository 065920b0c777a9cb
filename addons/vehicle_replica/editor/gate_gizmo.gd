@tool
extends EditorNode3DGizmoPlugin
## Draws a [ReplicaGate]'s rectangle and an arrow for forwards, with handles for its size.

const COLOUR := Color("ffd24d")
const CORNERS: Array[Vector3] = [
	Vector3(-1, -1, 0), Vector3(1, -1, 0), Vector3(1, 1, 0), Vector3(-1, 1, 0)
]
const AXES: Array[Vector3] = [Vector3.RIGHT, Vector3.UP]
const LEAST_SIZE := 0.1
## Longer than any gate, and than the camera is away from it, in metres.
const FAR := 4096.0


func _init() -> void:
	create_material("lines", COLOUR)
	create_handle_material("handles")


func _get_gizmo_name() -> String:
	return "ReplicaGate"


func _has_gizmo(node: Node3D) -> bool:
	return node is ReplicaGate


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	var size := (gizmo.get_node_3d() as ReplicaGate).size
	var half := Vector3(size.x, size.y, 0.0) / 2.0
	var tip := Vector3.BACK * minf(half.x, half.y)
	var lines := PackedVector3Array([Vector3.ZERO, tip])
	for index in CORNERS.size():
		lines.append_array([CORNERS[index - 1] * half, CORNERS[index] * half])
		lines.append_array([tip, tip * 0.75 + CORNERS[index] * tip.z * 0.1])
	gizmo.clear()
	gizmo.add_lines(lines, get_material("lines", gizmo))
	gizmo.add_collision_segments(lines)
	gizmo.add_handles([AXES[0] * half, AXES[1] * half], get_material("handles", gizmo), [])


func _get_handle_name(_gizmo: EditorNode3DGizmo, id: int, _secondary: bool) -> String:
	return ["Width", "Height"][id]


func _get_handle_value(gizmo: EditorNode3DGizmo, _id: int, _secondary: bool) -> Variant:
	return (gizmo.get_node_3d() as ReplicaGate).size


func _set_handle(
	gizmo: EditorNode3DGizmo, id: int, _secondary: bool, camera: Camera3D, point: Vector2
) -> void:
	var gate: ReplicaGate = gizmo.get_node_3d()
	var to_gate := gate.global_transform.affine_inverse()
	var eye := camera.project_ray_origin(point)
	var far := eye + camera.project_ray_normal(point) * FAR
	var nearest := Geometry3D.get_closest_points_between_segments(
		Vector3.ZERO, AXES[id] * FAR, to_gate * eye, to_gate * far
	)
	gate.size[id] = maxf(snappedf(nearest[0][id] * 2.0, LEAST_SIZE), LEAST_SIZE)


func _commit_handle(
	gizmo: EditorNode3DGizmo, _id: int, _secondary: bool, before: Variant, is_cancelled: bool
) -> void:
	var gate: ReplicaGate = gizmo.get_node_3d()
	if is_cancelled:
		gate.size = before
		return
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action("Resize Gate")
	history.add_do_property(gate, &"size", gate.size)
	history.add_undo_property(gate, &"size", before)
	history.commit_action()
