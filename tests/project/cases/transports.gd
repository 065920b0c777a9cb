extends "res://online_case.gd"
## Mocks with the limits and the ways of transports that cannot be run here.

const ENGINES = ["jolt"]
const Limited = preload("res://support/limited_peer.gd")

const Epic = preload("res://support/transports/epic_peer.gd")
const Nakama = preload("res://support/transports/nakama_peer.gd")
const Steam = preload("res://support/transports/steam_peer.gd")

const GOODBYE = 2
const ENTRY = 3
## A slow line, on which the game's own traffic has filled most of the buffer.
const CROWDED_WEBSOCKET = {largest = 65535, buffer = 12000, drain = 3000}
const TINY = {largest = 300, states_largest = true}


## `transport` is a mock's script, or limits for a plain one.
func limited_game(transport, ids, is_mesh = false):
	new_game()
	game.link.mesh = is_mesh
	game.transport = func(peer):
		return (
			Limited.new(peer, transport)
			if transport is Dictionary
			else transport.new(peer, is_mesh)
		)
	game.prepare = func(peer):
		peer.network.max_reliable_bytes = 65536
		peer.network.host_peer = ids[0]
	await game.gather(ids)


func refusals(kind):
	return game.each(func(id): return game.peers[id].api.multiplayer_peer.get(kind)).max()


## Forty cars fill packets, and two of them get the largest value that is allowed.
func carry_much(transport, ids = [1, 2, 3], is_mesh = false):
	await limited_game(transport, ids, is_mesh)
	for index in 40:
		spawn_gadget("Car%d" % index, ids[1], ["livery"], [], Vector2(index * 5, 0))
	await seconds(1.0)
	for label in ["Car0", "Car1"]:
		game.car(label, ids[1]).livery = label.repeat(16382)
	await seconds(10.0)
	for label in ["Car0", "Car1"]:
		var whole = game.each(func(id): return game.car(label, id).livery == label.repeat(16382))
		check_equal(whole, [true, true, true], "whole values")
	check_less(spread("Car39", ids[1]), 0.3, "gap")
	check_equal(refusals("oversized"), 0, "packets that were too large")


func test_epic_online_services():
	await carry_much(Epic, [7001, 52, 903], true)


func test_nakama():
	await carry_much(Nakama, [1, 2, 3], true)


func test_a_transport_that_states_a_smaller_packet():
	await carry_much(TINY)


func test_what_a_full_buffer_refuses_is_sent_again():
	await carry_much(CROWDED_WEBSOCKET)
	check_greater(refusals("overflowed"), 10, "refused sends")


func test_on_steam_a_cheat_reaches_no_other_client_once_checks_are_enforced():
	expect_message("it has jumped too far")
	await limited_game(Steam, [1, 2, 3], true)
	game.spawn("Car", 2, Vector2.ZERO, 10.0)
	game.network(1).enforce_checks = true
	await seconds(2.0)
	game.car("Car", 2).position.x += 500.0
	var furthest = 0.0
	for _tick in 120:
		await ticks(1)
		furthest = maxf(furthest, game.car("Car", 3).position.x)
	check_less(furthest, 0.5, "how far another client sees it go")
	check_equal(game.network(3).get_stats().peers, 1, "its peers")


func test_a_game_can_send_everything_through_the_host():
	await limited_game(Nakama, [1, 2, 3], true)
	game.spawn("Car", 2, Vector2.ZERO, 10.0)
	for is_routed in [true, false]:
		game.network(1).route_through_host = is_routed
		await seconds(3.0)
		check_equal(game.network(2).get_stats().peers, 1 if is_routed else 2, "a client's peers")
		check_less(spread("Car", 2), 0.3, "gap")


## Each peer drives a car, and then peer 1 leaves. Returns whom each other takes for the host.
func lose_peer_1(transport):
	await limited_game(transport, [1, 2, 3], true)
	for id in [1, 2, 3]:
		game.spawn("Car%d" % id, id, Vector2(id * 6, 0), 10.0)
	await seconds(2.0)
	game.leave(1)
	await seconds(2.0)
	return game.each(func(id): return game.network(id).host_peer)


func test_on_steam_each_player_drives_on_alone_when_peer_1_leaves():
	check_equal(await lose_peer_1(Steam), [1, 1], "hosts")
	for id in [2, 3]:
		check_equal(game.network(id).get_stats().peers, 0, "peers")
		check(game.replica("Car%d" % id, id).is_driven_here(), "it has lost its own car")
		check(
			not game.replica("Car%d" % (5 - id), id).is_driven_here(), "it drives the other's too"
		)
		check_greater(game.car("Car%d" % id, id).linear_velocity.length(), 3.0, "its speed")


func test_on_nakama_the_players_go_on_when_peer_1_leaves_but_nobody_can_join():
	check_equal(await lose_peer_1(Nakama), [2, 2], "hosts")
	game.join(4)
	await seconds(5.0)
	check_less(spread_among([2, 3], "Car3"), 0.3, "gap")
	check_equal(
		[game.network(2).get_stats().peers, game.network(4).get_stats().peers], [1, 0], "peers"
	)


func spread_among(ids, label):
	return game.car(label, ids[0]).position.distance_to(game.car(label, ids[1]).position)


## Client 3 sends a message to `to` in the name of `victim`, as Godot's RPC with its node's whole
## path.
func pose(victim, to, message):
	var packet = PackedByteArray([0xE0, 7 + message.size(), 0, 0, 0x80, 0, 0x80]) + message
	var peer = game.peers[3].api.multiplayer_peer
	peer.poses_as = victim
	peer.transfer_mode = MultiplayerPeer.TRANSFER_MODE_RELIABLE
	peer.set_target_peer(to)
	peer.put_packet(packet + "VehicleNetwork".to_utf8_buffer() + PackedByteArray([0]))
	peer.poses_as = 0


func unverified():
	return [1, 2].map(func(id): return game.network(id).get_stats().dropped.unverified)


func test_on_epic_a_client_cannot_pose_as_the_host_or_as_another_client():
	await limited_game(Epic, [1, 2, 3], true)
	game.spawn("Car", 2, Vector2.ZERO, 10.0)
	await seconds(2.0)
	var before = unverified()
	pose(2, 1, PackedByteArray([WIRE_VERSION, GOODBYE]))
	pose(1, 2, PackedByteArray([WIRE_VERSION, ENTRY, 0, 1, 88, 6, 6, 5]))
	await seconds(2.0)
	for index in 2:
		check_greater(unverified()[index], before[index], "forgeries dropped")
	check_equal(
		game.each(func(id): return game.replica("Car", id).get_driver()), [2, 2, 2], "drivers"
	)
	check_less(spread("Car", 2), 0.3, "gap")


## The least bytes in a client's packet, which has nothing to say.
func idle_bytes(transport):
	await limited_game(transport, [1, 2], true)
	await seconds(5.0)
	var before = game.network(2).get_stats().bytes_sent
	await seconds(7.0)
	return roundi((game.network(2).get_stats().bytes_sent - before) / 60.0)


func test_only_a_transport_that_does_not_vouch_for_senders_pays_for_secrets():
	var bytes = [await idle_bytes(Steam), await idle_bytes(Nakama), await idle_bytes(Epic)]
	check_equal([bytes[1], bytes[2]], [bytes[0], bytes[0] + 8], "bytes in a packet")


## The bytes on the link for each of a client's own. The host's network may come `late`.
func overhead(late):
	new_game()
	var host = game.join(1)
	host.remove_child(host.network)
	if not late:
		host.add_child(host.network)
	game.join(2)
	await seconds(0.5)
	if late:
		host.add_child(host.network)
	game.spawn("Car", 2, Vector2.ZERO, 10.0)
	await seconds(5.0)
	var before = [game.link.get_bytes_sent(2), game.network(2).get_stats().bytes_sent]
	await seconds(5.0)
	var own = game.network(2).get_stats().bytes_sent - before[1]
	return float(game.link.get_bytes_sent(2) - before[0]) / own


func test_a_client_that_comes_before_the_hosts_network_pays_nothing_for_it():
	# Godot's own words on the one hello that finds no node.
	for text in [
		"Node not found",
		"Node not found",
		'Parameter "node" is null',
		"Failed to get path from RPC",
		"Requested node was not found"
	]:
		expect_message(text)
	check_less(await overhead(true) / await overhead(false), 1.03, "bytes, against an early host's")
