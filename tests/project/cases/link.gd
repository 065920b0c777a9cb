extends "res://kit_case.gd"

const ENGINES = ["jolt"]


func test_a_games_own_packets_take_the_delay_and_are_relayed():
	var stage = Stage.new(200.0)
	stage.link.jitter = 0.0
	stage.link.loss = 0.0
	add_child(stage)
	var arrivals = {}
	for id in [1, 2, 3]:
		stage.add_peer(id).ticks_a_frame = 1
		stage.peers[id].phase = 0.0
		stage.peers[id].api.peer_packet.connect(
			func(from, bytes): arrivals[id] = [from, bytes, stage.time]
		)
	await seconds(1.0)
	stage.peers[2].api.send_bytes(PackedByteArray([4, 2]))
	var sent = stage.time
	await seconds(1.0)
	for id in [1, 3]:
		check_equal(arrivals[id].slice(0, 2), [2, PackedByteArray([4, 2])], "sender and bytes")
		check_less(
			absf(arrivals[id][2] - sent - (0.1 if id == 1 else 0.2)), 0.02, "error of the delay"
		)


func test_each_line_delays_its_own_peer_in_its_own_way():
	# For each line, the least and the most that the slowest packet of half a minute may take.
	var slowest = {
		SimulatedLink.LINE_WIRED: [0.0, 0.001],
		SimulatedLink.LINE_WIFI: [0.09, 0.31],
		SimulatedLink.LINE_MOBILE: [0.69, 1.37],
		SimulatedLink.LINE_CONGESTED: [0.24, 0.36],
		SimulatedLink.LINE_SATELLITE: [0.009, 0.06],
	}
	var link = SimulatedLink.new()
	link.auto_advance = false
	var host = link.create_peer(1)
	var clients = []
	var delays = {}
	for kind in slowest:
		link.set_line(kind + 2, kind)
		clients.append(link.create_peer(kind + 2))
		clients[-1].transfer_mode = MultiplayerPeer.TRANSFER_MODE_UNRELIABLE
		delays[kind] = []
	for step in 3000:
		for client in clients:
			client.poll()
			client.put_var(step)
		host.poll()
		while host.get_available_packet_count():
			var kind = host.get_packet_peer() - 2
			delays[kind].append((step - host.get_var()) * 0.01)
		link.advance(0.01)
	for kind in slowest:
		check_greater(delays[kind].max(), slowest[kind][0] - 1e-6, "slowest on line %d" % kind)
		check_less(delays[kind].max(), slowest[kind][1] + 1e-6, "slowest on line %d" % kind)
	await ticks(1)


func test_both_ends_hear_of_a_disconnect():
	var stage = Stage.new()
	add_child(stage)
	var host = stage.add_peer(1)
	var lost = emissions(stage.add_peer(2).api.server_disconnected)
	await seconds(0.5)
	check_equal(host.api.get_peers(), PackedInt32Array([2]), "peers")
	host.api.multiplayer_peer.disconnect_peer(2)
	await seconds(0.5)
	check_equal(host.api.get_peers(), PackedInt32Array(), "peers afterwards")
	check_equal(lost.size(), 1, "signals on the client")


func test_nonsense_is_refused():
	expect_message("loss cannot be 20. Set it between 0 and 1")
	expect_message("cannot create peer 1. Use an id from 1 up that no open peer has")
	expect_message("there is no line 5. Pass LINE_WIRED, LINE_WIFI")
	expect_message("no peer can be 0. Pass an id from 1 up")
	var link = SimulatedLink.new()
	var host = link.create_peer(1)
	link.set_line(2, 5)
	link.set_line(0, SimulatedLink.LINE_WIFI)
	link.loss = 20.0
	check_equal(link.loss, 0.0, "loss")
	check(host != null and link.create_peer(1) == null, "only the first may be created")
