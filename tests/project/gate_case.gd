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
