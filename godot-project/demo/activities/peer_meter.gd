extends Node
## Measures one peer of a run for its readout. Of several replicas, the largest figure counts.

const Run := preload("res://addons/vehicle_replica/test_kit/run.gd")
const Track := preload("res://addons/vehicle_replica/test_kit/track.gd")

## How many seconds of poses it keeps: more than any peer runs ahead of another.
const MEMORY := 2.0

## From a replica to the real vehicle at the same world time, in metres.
var gap := 0.0

var _run: Run
var _peer: int
## Where each vehicle has lately been on this peer, and on its authority.
var _shown: Array[Track] = []
var _real: Array[Track] = []
var _local_weight := 0.0
## The bytes sent so far, at each tick of the last second.
var _sent: Array[int] = []


func _init(run: Run, peer: int) -> void:
	_run = run
	_peer = peer
	for _actor in run.scenario.actors:
		_shown.append(Track.new())
		_real.append(Track.new())
	run.stage.ticked.connect(_on_ticked)


func describe() -> String:
	var figures := [gap, roundi(_local_weight * 100.0), roundi(_bytes_a_second())]
	return "Replica's gap  %.2f m\nLocal physics  %d%%\nSending  %d B/s" % figures


func _bytes_a_second() -> float:
	if _sent.size() < 2:
		return 0.0
	return float(_sent[-1] - _sent[0]) * Engine.physics_ticks_per_second / (_sent.size() - 1)


func _on_ticked(peer: Run.KitPeer) -> void:
	for actor in _real.size():
		if peer.id == _run.authority_of(actor):
			_record(_real[actor], actor, peer.id)
	if peer.id != _peer:
		return
	_sent.append(_run.stage.link.get_bytes_sent(_peer))
	if _sent.size() > Engine.physics_ticks_per_second + 1:
		_sent.pop_front()
	gap = 0.0
	_local_weight = 0.0
	for actor in _real.size():
		# A replica is hidden until its first pose arrives.
		if _run.body(actor, _peer).visible:
			_record(_shown[actor], actor, _peer)
			if _run.authority_of(actor) != _peer:
				gap = maxf(gap, _gap_between(_shown[actor], _real[actor]))
				var weight: float = _run.replica(actor, _peer).get_stats().local_weight
				_local_weight = maxf(_local_weight, weight)


func _record(track: Track, actor: int, peer: int) -> void:
	track.record(_run.elapsed_on(peer), _run.body(actor, peer).global_transform)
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
