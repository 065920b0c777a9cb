extends "../looks/outline.gd"
## Shows on one peer's track where the real car behind a replica is at the same world time.

const Races := preload("res://addons/vehicle_replica/test_kit/races.gd")
const Run := preload("res://addons/vehicle_replica/test_kit/run.gd")

## Above the kerbs, in metres.
const HEIGHT := 0.07

var _run: Run
var _actor: int
var _peer: int


func _init(run: Run, actor: int, peer: int) -> void:
	super(run.scenario.actors[actor].size)
	_run = run
	_actor = actor
	_peer = peer
	_follow()


func _follow() -> void:
	var authority := _run.authority_of(_actor)
	var ahead := _run.elapsed_on(_peer) - _run.elapsed_on(authority)
	# Under server authority a client runs further ahead, to where no real car has been yet.
	visible = authority != _peer and absf(ahead) < Run.CLOCK_SPREAD
	var real: RigidBody3D = _run.body(_actor)
	var circuit := (_run.scenario as Races).circuit
	var spot := real.global_position + real.linear_velocity * ahead
	var place := circuit.place(spot)
	var surface := circuit.pose(place.x, place.y)
	var up := surface.basis.y
	var nose := surface.basis.z.signed_angle_to(real.global_basis.z.slide(up), up)
	basis = surface.basis.rotated(up, nose)
	position = spot + up * (HEIGHT - up.dot(spot - surface.origin))
