extends "res://online_case.gd"
## Mocks with the limits of transports that cannot be run here.

const ENGINES = ["jolt"]
const Limited = preload("res://support/limited_peer.gd")

const EPIC = {largest = 1164, relays = false}
const NAKAMA = {largest = 4096, relays = false}
const STEAM = {largest = 524288, relays = false}
## A slow line, on which the game's own traffic has filled most of the buffer.
const CROWDED_WEBSOCKET = {largest = 65535, buffer = 12000, drain = 3000}
const TINY = {largest = 300, states_largest = true}


func limited_game(limits, ids):
	new_game()
	game.link.mesh = not limits.get("relays", true)
	game.transport = func(peer): return Limited.new(peer, limits)
	game.prepare = func(peer):
		peer.network.max_reliable_bytes = 65536
		peer.network.host_peer = ids[0]
	await game.gather(ids)


func refusals(kind):
	return game.each(func(id): return game.peers[id].api.multiplayer_peer.get(kind)).max()


## Forty cars fill packets, and two of them get the largest value that is allowed.
func carry_much(limits, ids = [1, 2, 3]):
	await limited_game(limits, ids)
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
	await carry_much(EPIC, [7001, 52, 903])


func test_nakama():
	await carry_much(NAKAMA)


func test_a_transport_that_states_a_smaller_packet():
	await carry_much(TINY)


func test_what_a_full_buffer_refuses_is_sent_again():
	await carry_much(CROWDED_WEBSOCKET)
	check_greater(refusals("overflowed"), 10, "refused sends")


func test_on_steam_a_cheat_reaches_no_other_client_once_checks_are_enforced():
	expect_message("it has jumped too far")
	await limited_game(STEAM, [1, 2, 3])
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
	await limited_game(NAKAMA, [1, 2, 3])
	game.spawn("Car", 2, Vector2.ZERO, 10.0)
	for is_routed in [true, false]:
		game.network(1).route_through_host = is_routed
		await seconds(3.0)
		check_equal(game.network(2).get_stats().peers, 1 if is_routed else 2, "a client's peers")
		check_less(spread("Car", 2), 0.3, "gap")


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
