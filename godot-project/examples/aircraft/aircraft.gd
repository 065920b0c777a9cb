extends RigidBody3D
## An aircraft that the server simulates. Its step function lets the driver replay it exactly.
##
## Space is the throttle, and the arrow keys are the stick.

const GRAVITY := Vector3(0, -9.8, 0)
## At full power, in m/s², and the drag that limits it to 45 m/s.
const THRUST := 8.0
const DRAG := 0.004
## The speed at which the wing carries it, in m/s.
const FLYING_SPEED := 25.0
const SPOOL_TIME := 1.5

# The VehicleReplica lists these three as controls,
var throttle := 0.0
var pitch := 0.0
var roll := 0.0
# and this as a synced property, which makes it a part of the state.
var power := 0.0

@onready var _replica: VehicleReplica = $VehicleReplica


func _enter_tree() -> void:
	set_multiplayer_authority(name.to_int())  # That peer drives. The host takes the authority.


func _ready() -> void:
	_replica.step_function = fly


func _physics_process(delta: float) -> void:
	if _replica.is_driven_here():
		($Camera3D as Camera3D).make_current()
		throttle = Input.get_action_strength("ui_select")
		pitch = Input.get_axis("ui_down", "ui_up")
		roll = Input.get_axis("ui_left", "ui_right")
	($Propeller as Node3D).rotate_z(power * 40.0 * delta)


## It is static, so it cannot depend on anything but its arguments.
static func fly(state: Dictionary, controls: Dictionary, delta: float) -> Dictionary:
	var pose: Transform3D = state.transform
	var air: Vector3 = state.linear_velocity * pose.basis  # In its own axes.
	var bite := clampf(air.z / FLYING_SPEED, 0.0, 1.0)
	state.power = move_toward(state.power, controls.throttle, delta / SPOOL_TIME)
	var push := Vector3(-air.x * 2.0, -air.y * 4.0 - GRAVITY.y * bite, 0.0) * bite
	push.z = state.power * THRUST - air.z * absf(air.z) * DRAG
	var turn := Vector3(controls.pitch * 0.8, air.x * 0.15, controls.roll * 1.5) * bite
	state.linear_velocity += (pose.basis * push + GRAVITY) * delta
	state.angular_velocity = state.angular_velocity.lerp(pose.basis * turn, 4.0 * delta)

	var spin: Vector3 = state.angular_velocity
	pose.origin += state.linear_velocity * delta
	if not spin.is_zero_approx():
		pose.basis = pose.basis.rotated(spin.normalized(), spin.length() * delta)
	state.transform = pose
	return state
