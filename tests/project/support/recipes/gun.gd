extends Node
## From docs/races-and-fights.md.

const HIT_BOX := AABB(Vector3(-0.9, -0.5, -2.1), Vector3(1.8, 1.0, 4.2))
const OLDEST_SHOT := 1.0

var network: VehicleNetwork


## On the shooter's peer.
func fire(target: VehicleReplica, from: Vector3, direction: Vector3) -> void:
	_judge.rpc_id(network.host_peer, get_path_to(target), network.get_world_time(), from, direction)


@rpc("any_peer", "call_local")
func _judge(path: NodePath, time: float, from: Vector3, direction: Vector3) -> void:
	var target := get_node_or_null(path) as VehicleReplica
	var then := target.get_state_at(time) if target else null
	if then == null or network.get_world_time() - time > OLDEST_SHOT:
		return
	var to_body := then.transform.affine_inverse()
	if HIT_BOX.intersects_ray(to_body * from, to_body.basis * direction) != null:
		target.apply_impulse((direction.normalized() + Vector3.UP) * 5000.0)
