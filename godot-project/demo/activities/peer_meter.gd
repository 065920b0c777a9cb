extends Node
## Measures one peer of a stage for its readout. Of several replicas, the largest figure counts.

const Stage := preload("res://addons/vehicle_replica/test_kit/stage.gd")
const Track := preload("res://addons/vehicle_replica/test_kit/track.gd")

## How many seconds of poses it keeps: more than any peer runs ahead of another.
const MEMORY := 2.0

## From a replica to the real vehicle at the same world time, in metres.
var gap := 0.0

var _stage: Stage
var _peer: int
var _bodies_on: Callable
## Where each vehicle has lately been on this peer, and on its authority.
var _shown: Dictionary[int, Track] = {}
var _real: Dictionary[int, Track] = {}
var _local_weight := 0.0
## The bytes sent so far, at each tick of the last second.
var _sent: Array[int] = []


## [param bodies_on] takes a peer's id, and returns its vehicles in an order that all peers share.
func _init(stage: Stage, peer: int, bodies_on: Callable) -> void:
	_stage = stage
	_peer = peer
	_bodies_on = bodies_on
	stage.ticked.connect(_on_ticked)


func describe_gap() -> String:
	return "Replica's gap  %.2f m" % gap


func describe() -> String:
	var figures := [describe_gap(), roundi(_local_weight * 100.0), roundi(_bytes_a_second())]
	return "%s\nLocal physics  %d%%\nSending  %d B/s" % figures


func _bytes_a_second() -> float:
	if _sent.size() < 2:
		return 0.0
	return float(_sent[-1] - _sent[0]) * Engine.physics_ticks_per_second / (_sent.size() - 1)


func _on_ticked(peer: Stage.KitPeer) -> void:
	var bodies: Array = _bodies_on.call(peer.id)
	var hosts: Array = _bodies_on.call(1)
	var count := mini(bodies.size(), hosts.size())
	for index in count:
		if peer.id == hosts[index].get_multiplayer_authority():
			_record(_real.get_or_add(index, Track.new()), bodies[index], peer)
	if peer.id != _peer:
		return
	_sent.append(_stage.link.get_bytes_sent(_peer))
	if _sent.size() > Engine.physics_ticks_per_second + 1:
		_sent.pop_front()
	gap = 0.0
	_local_weight = 0.0
	for index in count:
		var body: Node3D = bodies[index]
		# A replica is hidden until its first pose arrives.
		if not body.visible or index not in _real:
			continue
		_record(_shown.get_or_add(index, Track.new()), body, peer)
		if hosts[index].get_multiplayer_authority() != _peer:
			gap = maxf(gap, _gap_between(_shown[index], _real[index]))
			var replica: VehicleReplica = body.find_child("*Replica", false, false)
			_local_weight = maxf(_local_weight, replica.get_stats().local_weight)


func _record(track: Track, body: Node3D, peer: Stage.KitPeer) -> void:
	track.record(peer.network.get_world_time(), body.global_transform)
	while track.times[0] < track.times[-1] - MEMORY:
		track.times.remove_at(0)
		track.poses.pop_front()


## At the latest world time that both tracks have, or 0 if they have none in common.
static func _gap_between(shown: Track, real: Track) -> float:
	if shown.times.size() < 2 or real.times.size() < 2:
		return 0.0
	var time := minf(shown.times[-1], real.times[-1])
	if time < maxf(shown.times[0], real.times[0]):
		return 0.0
	return shown.pose_at(time).origin.distance_to(real.pose_at(time).origin)
