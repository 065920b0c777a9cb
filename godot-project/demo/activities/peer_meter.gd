extends Node
## Measures one peer of a run for its readout. Of several replicas, the largest figure counts.

const Run := preload("res://addons/vehicle_replica/test_kit/run.gd")

var _run: Run
var _peer: int
var _gap := 0.0
var _local_weight := 0.0
## The bytes sent so far, at each tick of the last second.
var _sent: Array[int] = []


func _init(run: Run, peer: int) -> void:
	_run = run
	_peer = peer
	run.stage.ticked.connect(_on_ticked)


func describe() -> String:
	var figures := [_gap, roundi(_local_weight * 100.0), roundi(_bytes_a_second())]
	return "Replica's gap  %.2f m\nLocal physics  %d%%\nSending  %d B/s" % figures


func _bytes_a_second() -> float:
	if _sent.size() < 2:
		return 0.0
	return float(_sent[-1] - _sent[0]) * Engine.physics_ticks_per_second / (_sent.size() - 1)


func _on_ticked(peer: Run.KitPeer) -> void:
	if peer.id != _peer:
		return
	_sent.append(_run.stage.link.get_bytes_sent(_peer))
	if _sent.size() > Engine.physics_ticks_per_second + 1:
		_sent.pop_front()
	_gap = 0.0
	_local_weight = 0.0
	for actor in _run.scenario.actors.size():
		var shown := _run.body(actor, _peer)
		# A replica is hidden until its first pose arrives.
		if _run.authority_of(actor) != _peer and shown.visible:
			var stats := _run.replica(actor, _peer).get_stats()
			var gap := shown.global_position.distance_to(_run.body(actor).global_position)
			# A peer that runs ahead can be judged only once the real vehicle has got there.
			_gap = maxf(_gap, gap if _run.elapsed_on(_peer) == _run.elapsed() else stats.error)
			_local_weight = maxf(_local_weight, stats.local_weight)
