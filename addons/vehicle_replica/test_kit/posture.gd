extends RefCounted
## Where a vehicle's body is and which way the vehicle faces. A sphere car's body rolls, so its
## [member VehicleReplica.visual] tells that.

## The body's metadata that holds its visual.
const VISUAL := &"_kit_visual"


## Has [method of] go by the visual of [param replica], if it has one.
static func note(body: RigidBody3D, replica: VehicleReplica) -> void:
	if replica.visual:
		body.set_meta(VISUAL, replica.visual)


static func of(body: Node3D) -> Transform3D:
	if not body.has_meta(VISUAL):
		return body.global_transform
	var visual: Node3D = body.get_meta(VISUAL)
	return Transform3D(visual.global_basis.orthonormalized(), body.global_position)
