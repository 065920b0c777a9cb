extends RigidBody3D
## A small ray-cast car with stiff tyres. Each works its speed out from its last position.

const Props = preload("res://addons/vehicle_replica/test_kit/props.gd")

const MOUNTS = [
	Vector3(0.55, 0.3, 0.8),
	Vector3(-0.55, 0.3, 0.8),
	Vector3(0.55, 0.3, -0.8),
	Vector3(-0.55, 0.3, -0.8)
]
const REACH = 0.85
## From the ground to its origin, at rest.
const HEIGHT = 0.47

var throttle = 0.0
var turn = 0.0

var _last_places = []
var _last_lengths = [REACH, REACH, REACH, REACH]
var _lock = 0.0


func _init():
	mass = 1000.0
	can_sleep = false
	add_child(Props.box_shape(Vector3(1.3, 0.5, 2.4)))


func _ready():
	reset_tyres()


## The manual's reset, for the `teleported` signal.
func reset_tyres():
	var step_back = linear_velocity * get_physics_process_delta_time()
	_last_places = MOUNTS.map(func(mount): return to_global(mount) - step_back)


func _physics_process(delta):
	_lock = move_toward(_lock, turn, 6.0 * delta)
	var velocities = range(4).map(
		func(at): return (to_global(MOUNTS[at]) - _last_places[at]) / delta
	)
	_last_places = MOUNTS.map(to_global)
	apply_central_force(-velocities[0] * velocities[0].length() * 0.5)
	for at in 4:
		_work_wheel(at, velocities[at], delta)


func _work_wheel(at, velocity, delta):
	var from = _last_places[at]
	var ray = PhysicsRayQueryParameters3D.create(
		from, from - global_basis.y * REACH, 1, [get_rid()]
	)
	var hit = get_world_3d().direct_space_state.intersect_ray(ray)
	var length = from.distance_to(hit.position) if hit else REACH
	var weight = maxf((REACH - length) * 30.0 + (_last_lengths[at] - length) / delta * 2.0, 0.0)
	_last_lengths[at] = length
	if hit:
		var side = global_basis.x.rotated(global_basis.y, _lock * 0.035 if at < 2 else 0.0)
		var slip = velocity.dot(side) / (absf(velocity.dot(global_basis.z)) + 1.0)
		var grip = clampf(-slip * 40.0, -0.9, 0.9) * weight * (1.0 if at < 2 else 1.2)
		var push = hit.normal * weight + side * grip + global_basis.z * throttle
		apply_force(push * mass, hit.position - global_position)
