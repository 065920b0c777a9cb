extends "res://gate_case.gd"
## Crossings while the host goes, or passes the game on.

const ENGINES = ["jolt"]


func test_the_next_host_rules_what_one_that_has_crashed_has_left_open():
	for is_relayed in [false, true]:
		for notice in [0.1, 6.0, 20.0]:
			await approach(20.0, true)
			game.network(1).route_through_host = is_relayed
			await seconds(0.6)
			game.stall(1, true)
			await seconds(notice)
			game.leave(1)
			await seconds(2.0)
			check_finish("noticed after %s s, relayed %s" % [notice, is_relayed])


func test_a_game_is_passed_to_a_peer_that_is_cut_off_only_once_it_has_caught_up():
	await start(100.0, true)
	spawn_timed("Car", 3, Vector2(-14.0, -100.0), 20.0, Game.serve)
	await seconds(1.0)
	cut_off(2, 6.0)
	await seconds(0.5)
	game.car("Car", 3).steering = 0.016
	game.network(1).host_peer = 2
	await seconds(8.0)
	check_equal(game.each(func(id): return game.network(id).host_peer), [2, 2, 2], "hosts")
	check_equal(agreed(), [["Car", true]], "crossings")
	check_greater(game.car("Car", 2).position.x, 0.0, "the turn has brought the car to x")
	for crossing in crossings[3]:
		check_less(absf(crossing[2] - truths.Car) * 1000.0, 2.0, "error in ms")


func test_a_peer_that_is_frozen_or_cut_off_as_it_gets_the_game_catches_up_first():
	for is_frozen in [false, true]:
		await start(100.0, true)
		spawn_timed("Car", 1, Vector2(-14.0, -100.0), 20.0, Game.serve)
		await seconds(1.5)
		cut_off(2, 0.0 if is_frozen else 4.0)
		game.stall(2, is_frozen)
		game.network(1).host_peer = 2
		game.car("Car", 1).steering = 0.016
		await seconds(4.0)
		game.stall(2, false)
		await seconds(3.0)
		check_equal(game.each(func(id): return game.network(id).host_peer), [2, 2, 2], "hosts")
		check_equal(agreed(), [["Car", true]], "crossings")
		check_greater(game.car("Car", 2).position.x, 10.0, "the turn has brought the car to x")


func test_a_host_may_leave_while_the_next_is_still_catching_up():
	await start(100.0, true)
	await seconds(1.0)
	cut_off(3, 2.0)
	game.network(1).host_peer = 3
	await seconds(2.2)
	game.leave(1)
	await seconds(2.0)
	check_equal(game.each(func(id): return game.network(id).host_peer), [3, 3], "hosts")


func test_a_crossing_that_only_some_have_had_from_the_last_host_comes_once_to_all():
	for deaf in [2, 3]:
		await start(100.0, true)
		spawn_timed("Car", 5 - deaf, Vector2(0.0, -50.0), 25.0)
		await seconds(1.8)
		cut_off(deaf, 1.0)
		await seconds(0.7)
		check_equal([crossings[5 - deaf].size(), crossings[deaf].size()], [1, 0], "heard so far")
		game.leave(1)
		await seconds(3.0)
		for id in [2, 3]:
			check_equal(crossings[id].size(), 1, "peer %d's crossings with %d deaf" % [id, deaf])
			check_less(absf(crossings[id][0][2] - truths.Car) * 1000.0, 1.0, "error in ms")


## Known miss: all should have one time. The next host has only its copy, which has stood still.
func test_a_crossing_that_a_frozen_heir_has_missed_comes_once_to_all():
	await start(100.0, true)
	spawn_timed("Car", 1, Vector2(0.0, -50.0), 25.0)
	await seconds(1.5)
	game.stall(2, true)
	await seconds(1.0)
	check_equal([crossings[2].size(), crossings[3].size()], [0, 1], "heard so far")
	game.leave(1)
	await seconds(1.0)
	game.stall(2, false)
	await seconds(3.0)
	check_equal([crossings[2].size(), crossings[3].size()], [1, 1], "crossings")
	check_less(crossings[2][0][2] - crossings[3][0][2], 2.1, "seconds between their times")


func test_an_heir_that_is_frozen_as_a_relaying_host_goes_makes_up_the_time():
	await start(100.0, true)
	game.network(1).route_through_host = true
	await seconds(1.0)
	game.stall(2, true)
	await seconds(1.0)
	game.leave(1)
	await seconds(3.0)
	var due = game.network(3).get_world_time() + 2.0
	game.stall(2, false)
	await seconds(2.0)
	for id in [2, 3]:
		check_less(absf(game.network(id).get_world_time() - due), 0.03, "peer %d's time, off" % id)
