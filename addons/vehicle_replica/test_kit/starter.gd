extends Node
## Keeps a game's own vehicle on its line for its first moments, and then goes.
##
## The kit spawns it at speed and far from the origin. A script that works its speed out from
## positions takes that for a leap, and would throw the vehicle before the run has begun.

const DURATION := 0.3
## No start is more violent than this, in m/s² and in rad/s².
const VIOLENT := 60.0

var _body: RigidBody3D
var _place: Transform3D
var _velocity: Vector3
var _spin := Vector3.ZERO
var _age := 0.0


func _init(body: RigidBody3D) -> void:
	_body = body
	# After the network, and before the vehicle's own script.
	process_physics_priority = -1000


func _ready() -> void:
	_place = _body.global_transform
	_velocity = _body.linear_velocity


func _physics_process(delta: float) -> void:
	var change := maxf(
		_body.linear_velocity.distance_to(_velocity), _body.angular_velocity.distance_to(_spin)
	)
	if not (change < VIOLENT * delta):
		_body.global_transform = _place.translated(_velocity * delta)
		_body.linear_velocity = _velocity
		_body.angular_velocity = _spin
	_place = _body.global_transform
	_velocity = _body.linear_velocity
	_spin = _body.angular_velocity
	_age += delta
	if _age > DURATION:
		queue_free()
