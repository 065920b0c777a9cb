extends RefCounted
## A game's own vehicle scene, and what the kit knows about it. [code]survey.gd[/code] makes one.
##
## The kit places and tracks every vehicle by its box, which faces +Z and is level at rest, however
## the scene itself is laid out.

const KitPosture := preload("posture.gd")
const KitProps := preload("props.gd")

var scene: PackedScene
## Why the scene cannot be used, with the fix. Empty if it can.
var problem := ""
## The profile that the scene has, or null.
var profile: ReplicaProfile
## The box's place on the body, in the visual's axes if there is one.
var frame := Transform3D()
## The box around the collision shapes: width, height and length.
var size := KitProps.CAR_SIZE
## The box around those of the body alone, within that box. A trailer swings out of both.
var hull := AABB(-size / 2.0, size)
## From the ground to the centre of the box, at rest.
var height := 0.0
var mass := KitProps.CAR_MASS
## The share of a road car's speeds at which it is staged.
var pace := 1.0
## Has [code]drive(body, speed, turn_rate)[/code], which works the controls for one tick. The speed
## is in m/s, and the turn rate in rad/s to the left.
var driver: Object
## Whether that is the kit's own.
var is_driver_built_in := true
## Whether its seat is taken. With an empty one, a script that reads [Input] leaves the controls be.
var seated := true
## Whether its [member VehicleReplica.authority_mode] is Server.
var served := false
## Whether its body is a [CharacterBody3D]. Its script may keep a speed of its own, so it may start
## from rest whatever velocity it is given.
var slides := false
## Whether its driver pushes it from outside, rather than work its controls.
var pushed := false


## The first replica under [param root] whose body is a [RigidBody3D] or a
## [CharacterBody3D], or null.
static func replica_in(root: Node) -> VehicleReplica:
	for replica: VehicleReplica in root.find_children("*", "VehicleReplica", true, false):
		if body_of(replica):
			return replica
	return null


static func body_of(replica: VehicleReplica) -> PhysicsBody3D:
	var body: Node = replica.body if replica.body else replica.get_parent()
	return body as PhysicsBody3D if body is RigidBody3D or body is CharacterBody3D else null


## The body, and any trailers and other loose parts.
static func parts_in(root: Node) -> Array[PhysicsBody3D]:
	var parts: Array[PhysicsBody3D] = []
	parts.assign(root.find_children("*", "RigidBody3D", true, false))
	var body := body_of(replica_in(root))
	if body not in parts:
		parts.push_front(body)
	return parts


## A new instance with its box at [param place]. It is named after its [param authority], as many
## scripts expect.
func build(place: Transform3D, velocity: Vector3, authority: int) -> Node3D:
	var root: Node3D = scene.instantiate()
	root.name = str(authority)
	root.set_multiplayer_authority(authority)
	for replica: VehicleReplica in root.find_children("*", "VehicleReplica", true, false):
		replica.vehicle_id = ""
	replica_in(root).starts_with_driver = seated
	KitPosture.note(body_of(replica_in(root)), replica_in(root))
	root.transform = place * (mount_in(root) * frame).inverse() * root.transform
	for part in parts_in(root):
		KitPosture.set_velocity(part, velocity)
	return root


## The body's transform in an instance that is not in the tree, turned as its visual is.
static func mount_in(root: Node) -> Transform3D:
	var replica := replica_in(root)
	var mount := _place_of(body_of(replica))
	return Transform3D(_place_of(replica.visual).basis, mount.origin) if replica.visual else mount


## Where its box is when it stands on the ground at [param spot].
func standing(spot: Vector2, heading: float) -> Transform3D:
	return Transform3D(Basis(Vector3.UP, heading), Vector3(spot.x, height, spot.y))


## Its size as a multiple of the standard car's.
func scale() -> Vector3:
	return size / KitProps.CAR_SIZE


## Which of its controls the kit has taken for what.
func describe_driving() -> String:
	return str(driver) if is_driver_built_in else "driven by the given driver"


## Negative in reverse.
func speed_of(body: PhysicsBody3D) -> float:
	return KitPosture.velocity_of(body).dot(KitPosture.of(body).basis * frame.basis.z)


static func _place_of(node: Node) -> Transform3D:
	var place := Transform3D()
	while node is Node3D:
		place = (node as Node3D).transform * place
		node = node.get_parent()
	return place.orthonormalized()
