extends "res://online_case.gd"
## A scene test of three peers with a gate at z = 0.

## By peer: each crossing as [gate, car, time, forwards].
var crossings = {}
## By car: the world times at which the real one has gone through z = 0.
var truths = {}


func start(round_trip = 100.0, is_mesh = false):
	new_game(round_trip)
	game.link.mesh = is_mesh
	crossings.clear()
	truths.clear()
	await game.gather([1, 2, 3])
	add_gate("Line", 0.0)


func add_gate(label, z, ids = game.peers.keys()):
	for id in ids:
		var gate = ReplicaGate.new()
		var list = crossings.get_or_add(id, [])
		gate.name = label
		gate.position.z = z
		gate.crossed.connect(
			func(replica, time, forwards):
				list.append([label, str(replica.get_parent().name), time, forwards])
		)
		game.peers[id].add_child(gate)


func spawn_timed(label, authority, spot, speed, equip = null):
	game.spawn(label, authority, spot, speed, Props.racer, equip)
	var last = [INF, 0.0]
	var look = func(peer):
		if game.replica(label, peer.id).is_multiplayer_authority():
			var now = [game.car(label, peer.id).position.z, peer.network.get_world_time()]
			if last[0] < 0.0 and now[0] >= 0.0:
				truths[label] = remap(0.0, last[0], now[0], last[1], now[1])
			last.assign(now)
	game.ticked.connect(look)


## Each crossing as its car and its direction, once it is sure that all peers have heard the same.
func agreed():
	for id in game.peers:
		check_equal(crossings[id], crossings[game.peers.keys()[0]], "crossings on peer %d" % id)
	return crossings[game.peers.keys()[0]].map(func(it): return [it[1], it[3]])


## Peer 2's car leads peer 3's by 0.2 s at 25 m/s. It returns once the leader is `distance` from the
## line.
func approach(distance, is_mesh = false, equip = null, round_trip = 100.0):
	await start(round_trip, is_mesh)
	spawn_timed("Leader", 2, Vector2(-4.0, -60.0 - distance), 25.0, equip)
	spawn_timed("Second", 3, Vector2(4.0, -65.0 - distance), 25.0, equip)
	while game.car("Leader", 1 if equip else 2).position.z < -distance:
		await ticks(1)


func check_finish(label, within_ms = 2.0):
	check_equal(agreed(), [["Leader", true], ["Second", true]], "the finish " + label)
	for crossing in crossings.values()[-1]:
		var error = absf(crossing[2] - truths[crossing[1]]) * 1000.0
		check_less(error, within_ms, "%s's error in ms %s" % [crossing[1], label])
