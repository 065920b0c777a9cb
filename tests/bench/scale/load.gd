extends Node
## What many cars cost in time, and what a dedicated server sends.

const Fleet := preload("fleet.gd")
const Peer := preload("res://addons/vehicle_replica/test_kit/peer.gd")

const METHODS: Array[String] = ["none", "default", "synchronizer"]
const NEAR := 50.0

var _gaps: Array[float] = []
## When each peer last ticked.
var _ticks: Dictionary[int, float] = {}


## For each method, the microseconds of a tick of sender and receiver, in the best of
## [param repeats]. "delivered" is the share of the addon's 20 snapshots a second that arrived.
func cpu(count: int, methods: Array[String], repeats: int, seconds: float) -> Dictionary:
	var result := {"cars": count}
	for repeat in repeats:
		for method in methods:
			var fleet := Fleet.new(method, count)
			add_child(fleet)
			await fleet.start(true)
			var before := _snapshots(fleet)
			result[method] = minf(await fleet.time_frames(seconds), result.get(method, INF))
			if method == "default":
				result.delivered = (_snapshots(fleet) - before) / (20.0 * seconds * count)
			await _discard(fleet)
	return result


## For each method, the host's microseconds a tick, its bytes a second to a client, and the mean gap
## of the cars near a driver on that driver's peer, in the quickest of [param repeats].
func server(ai_cars: int, drivers: int, repeats: int) -> Dictionary:
	var result := {"ai_cars": ai_cars, "drivers": drivers}
	for repeat in repeats:
		for method in METHODS:
			var figures := await _serve(method, ai_cars, drivers)
			if repeat == 0 or figures.time < result[method].time:
				result[method] = figures
	return result


func _serve(method: String, ai_cars: int, drivers: int) -> Dictionary:
	var fleet := Fleet.new(method, ai_cars, drivers)
	add_child(fleet)
	await fleet.start(false)
	_gaps.clear()
	_ticks.clear()
	fleet.stage.ticked.connect(_note_gaps.bind(fleet))
	var seconds := 2.0 if method == "default" else 1.0
	var before := fleet.stage.link.get_bytes_sent(1)
	var time := await fleet.time_frames(seconds)
	var gap := 0.0
	for each in _gaps:
		gap += each / _gaps.size()
	var bytes := (fleet.stage.link.get_bytes_sent(1) - before) / seconds / drivers
	await _discard(fleet)
	return {"time": time, "bytes": bytes, "gap": gap}


func _note_gaps(peer: Peer, fleet: Fleet) -> void:
	_ticks[peer.id] = fleet.stage.time
	if peer.id == 1 or _ticks.size() < fleet.cars.size():
		return
	var own: Node3D = fleet.cars[peer.id][fleet.authorities.find(peer.id)]
	for index in fleet.authorities.size():
		var authority := fleet.authorities[index]
		var real: RigidBody3D = fleet.cars[authority][index]
		if authority != peer.id and real.position.distance_to(own.position) < NEAR:
			# The authority ticked up to a tick ago.
			var place := (
				real.position + real.linear_velocity * (fleet.stage.time - _ticks[authority])
			)
			var shown: Node3D = fleet.cars[peer.id][index]
			_gaps.append(shown.position.distance_to(place))


func _snapshots(fleet: Fleet) -> int:
	var total := 0
	for car: Node in fleet.cars[2]:
		var replica := car.get_node_or_null("Replica") as VehicleReplica
		total += replica.get_stats().snapshots if replica else 0
	return total


func _discard(fleet: Fleet) -> void:
	await get_tree().process_frame
	fleet.free()
	await get_tree().process_frame
