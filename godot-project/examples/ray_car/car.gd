extends RigidBody3D
## A car with its own ray-cast wheels. All of it runs on every peer, but for the reading of Input.

const RAY_LENGTH := 0.85
const TYRE_RADIUS := 0.35
const MAX_TURN := 0.35
## These are for one wheel and for each kilogram of the car.
const SPRING := 30.0
const DAMPER := 2.5
const THRUST := 1.2
const GRIP := 2.4

# The VehicleReplica lists these two as controls,
var throttle := 0.0
var turn := 0.0
# and this as a synced property: how far each tyre slides, from 0 to 1.
var slip := Vector4.ZERO

@onready var _replica: VehicleReplica = $VehicleReplica
@onready var _tyres := $Tyres.get_children()


func _enter_tree() -> void:
	set_multiplayer_authority(name.to_int())


func _physics_process(_delta: float) -> void:
	if _replica.is_driven_here():
		($Camera3D as Camera3D).make_current()
		throttle = Input.get_axis("ui_down", "ui_up")
		turn = Input.get_axis("ui_right", "ui_left")
	for index in _tyres.size():
		var tyre: MeshInstance3D = _tyres[index]
		tyre.rotation.y = _angle_of(tyre)
		tyre.scale.y = 1.0 + slip[index]  # In a game: smoke and sound.


func _integrate_forces(state: PhysicsDirectBodyState3D) -> void:
	_replica.integrate(state)  # Its integration is Manual.
	for index in _tyres.size():
		var sliding := _push_with(_tyres[index], state)
		if is_multiplayer_authority():
			slip[index] = sliding


## Applies one wheel's forces, and returns its slip.
func _push_with(tyre: Node3D, state: PhysicsDirectBodyState3D) -> float:
	var axes := state.transform.basis
	var arm := axes * Vector3(tyre.position.x, 0.0, tyre.position.z)
	var from := state.transform.origin + arm
	var ray := PhysicsRayQueryParameters3D.create(from, from - axes.y * RAY_LENGTH, 1, [get_rid()])
	var hit := state.get_space_state().intersect_ray(ray)
	var length: float = from.distance_to(hit.position) if hit else RAY_LENGTH
	tyre.position.y = TYRE_RADIUS - length
	if not hit:
		return 0.0
	var velocity := state.get_velocity_at_local_position(arm)
	var lift := maxf((RAY_LENGTH - length) * SPRING - velocity.dot(axes.y) * DAMPER, 0.0)
	var side := axes.x.rotated(axes.y, _angle_of(tyre))
	var wanted := -velocity.dot(side) * 3.0
	var push: Vector3 = hit.normal * lift + side * clampf(wanted, -GRIP, GRIP)
	state.apply_force((push + axes.z * throttle * THRUST) * mass, arm)
	return clampf(absf(wanted) / GRIP - 1.0, 0.0, 1.0)


func _angle_of(tyre: Node3D) -> float:
	return turn * MAX_TURN if tyre.position.z > 0.0 else 0.0
