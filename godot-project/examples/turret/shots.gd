extends Node3D
## The host judges each shot by where the cars really were when it was fired.

const FLASH := preload("flash.tscn")

## In a car's own axes.
const HIT_BOX := AABB(Vector3(-0.9, -0.5, -2.1), Vector3(1.8, 1.9, 4.2))
const TURRET := Vector3(0.0, 1.1, -0.3)
## In metres.
const RANGE := 80.0
const BLAST_RADIUS := 4.0
## In newton seconds.
const BLAST := 6000.0
## In seconds: how long ago a shot may have been fired, and how soon after another.
const OLDEST_SHOT := 1.0
const RELOAD_TIME := 0.5

## The time of each peer's last shot.
var _last_shots: Dictionary[int, float] = {}

@onready var _network: VehicleNetwork = $"../VehicleNetwork"
@onready var _players: Node3D = $"../Players"


## On the shooter's peer. The shot flies level, towards [param heading].
func fire(heading: float) -> void:
	_judge.rpc_id(1, _network.get_world_time(), heading)


@rpc("any_peer", "call_local")
func _judge(time: float, heading: float) -> void:
	var is_recent := absf(_network.get_world_time() - time) < OLDEST_SHOT
	if not multiplayer.is_server() or not is_recent or not is_finite(heading):
		return
	var poses := _poses_at(time)
	var sender := multiplayer.get_remote_sender_id()
	var shooter := _players.get_node_or_null("%d/VehicleReplica" % sender) as VehicleReplica
	if shooter not in poses or time < _last_shots.get(sender, -INF) + RELOAD_TIME:
		return
	_last_shots[sender] = time
	var from := poses[shooter] * TURRET
	var to := from + Vector3.BACK.rotated(Vector3.UP, heading) * RANGE
	for target in poses:
		var to_car := poses[target].affine_inverse()
		var hit: Variant = HIT_BOX.intersects_segment(to_car * from, to_car * to)
		if hit != null and target != shooter:
			to = poses[target] * hit
	_blast(to, poses)
	_show.rpc(to, heading, from.distance_to(to))


## Where each car really was at [param time].
func _poses_at(time: float) -> Dictionary[VehicleReplica, Transform3D]:
	var poses: Dictionary[VehicleReplica, Transform3D] = {}
	for car in _players.get_children():
		var replica: VehicleReplica = car.get_node("VehicleReplica")
		var state := replica.get_state_at(time)
		if state:
			poses[replica] = state.transform
	return poses


## Throws the cars near [param centre] up and away, whichever peer simulates them.
func _blast(centre: Vector3, poses: Dictionary[VehicleReplica, Transform3D]) -> void:
	for replica in poses:
		var away := poses[replica].origin - centre
		if away.length() < BLAST_RADIUS:
			replica.apply_impulse((away.slide(Vector3.UP).normalized() + Vector3.UP) * BLAST)


@rpc("call_local")
func _show(to: Vector3, heading: float, length: float) -> void:
	var flash: Node3D = FLASH.instantiate()
	flash.transform = Transform3D(Basis(Vector3.UP, heading), to)
	(flash.get_node("Trail") as Node3D).scale.z = length
	add_child(flash)
