extends RefCounted
## Where a vehicle's body is, how fast it goes, and which way the vehicle faces. A sphere car's body
## rolls, so its [member VehicleReplica.visual] tells the last of those.

## The body's metadata that holds its visual.
const VISUAL := &"_kit_visual"


## Has [method of] go by the visual of [param replica], if it has one.
static func note(body: PhysicsBody3D, replica: VehicleReplica) -> void:
	if replica.visual:
		body.set_meta(VISUAL, replica.visual)


static func of(body: Node3D) -> Transform3D:
	if not body.has_meta(VISUAL):
		return body.global_transform
	var visual: Node3D = body.get_meta(VISUAL)
	return Transform3D(visual.global_basis.orthonormalized(), body.global_position)


## A [CharacterBody3D] has another name for it.
static func velocity_of(body: PhysicsBody3D) -> Vector3:
	return body.get(_velocity_name(body))


static func set_velocity(body: PhysicsBody3D, velocity: Vector3) -> void:
	body.set(_velocity_name(body), velocity)


static func _velocity_name(body: PhysicsBody3D) -> StringName:
	return &"velocity" if body is CharacterBody3D else &"linear_velocity"
