extends "res://online_case.gd"
## What happens in any real game, with checks enforced.

const ENGINES = ["jolt"]


func test_a_player_who_is_back_before_the_old_connection_times_out_gets_the_seat():
	await strict_game()
	game.spawn("Car", 2, Vector2.ZERO, 10.0)
	game.network(1).set_player_key(2, "ada")
	await seconds(1.0)
	game.stall(2, true)
	await seconds(2.0)
	game.join(4)
	game.spawn_on(4, "Car", 2, Vector2(300, 0))
	await seconds(0.1)
	game.network(1).set_player_key(4, "ada")
	await seconds(2.0)
	check(game.replica("Car", 4).is_driven_here(), "it must drive at once")
	game.leave(2)
	await seconds(1.0)
	check_equal(
		[game.replica("Car", 3).get_driver(), game.violations], [4, []], "driver, violations"
	)
	check_less(absf(game.car("Car", 4).position.x) + spread("Car", 4), 0.5, "off its old road by")


func test_the_host_has_a_car_that_is_spawned_for_a_peer_that_is_not_there():
	await strict_game()
	game.leave(3)
	await seconds(0.1)
	game.spawn("Left", 3)
	game.spawn("Never came", 77, Vector2(10, 0))
	for wait in [["Left", 0.5], ["Never came", 2.5]]:
		await seconds(wait[1])
		for id in [1, 2]:
			var car = game.car(wait[0], id)
			check(
				car.visible and car.get_multiplayer_authority() == 1,
				"the host must have " + wait[0]
			)
		game.replica(wait[0], 2).request_driver_seat()
		await seconds(0.5)
		check_equal(game.replica(wait[0], 1).get_driver(), 2, "driver")


func test_controls_for_a_freed_car_are_no_hijack_of_the_next():
	await strict_game()
	game.link.round_trip_ms = 400.0
	for wait in [0, 2, 12, 30, 0, 2, 12, 30]:
		var driver = 2 + game.peers[1].get_child_count() % 2
		game.spawn("Old", driver, Vector2.ZERO, 0.0, Props.racer, Game.serve)
		await seconds(2.0)
		game.car("Old", 1).free()
		await ticks(wait)
		game.spawn(
			"New%d" % game.time,
			5 - driver,
			Vector2(game.time * 5.0, 0),
			0.0,
			Props.racer,
			Game.serve
		)
		await ticks(12)
		game.car("Old", 2).free()
		game.car("Old", 3).free()
	check_equal(game.violations, [], "violations")


## Each peer frees the cars and makes them anew on the grid, the host `delay` seconds later.
func restart(delay, drivers, is_served = false, has_new_network = false):
	var spawn = func(id, index, driver, z, livery):
		var equip = func(replica):
			replica.synced_properties.append(Game.synced("livery", true))
			replica.get_parent().livery = livery if id == (1 if is_served else driver) else ""
			if is_served:
				Game.serve(replica)
		game.spawn_on(id, "AB"[index], driver, Vector2(index * 9, z), z / 60.0, Gadget.make, equip)
	await strict_game()
	for id in game.peers:
		for index in 2:
			spawn.call(id, index, 2 + index, 600, "old")
	await seconds(2.0)
	for ids in [[2, 3], [1]] if delay > 0.0 else [[1], [2, 3]]:
		for id in ids:
			for index in 2:
				game.car("AB"[index], id).free()
			if has_new_network:
				game.renew_network(id)
			for index in 2:
				spawn.call(id, index, drivers[index], 0, "new")
		await seconds(absf(delay) if (1 in ids) != (delay > 0.0) else 3.0)
	var label = "with the host %s s later and drivers %s" % [delay, drivers]
	check_equal(game.violations, [], "violations " + label)
	for index in 2:
		var grid = Props.standing(Vector2(index * 9, 0), 0.0).origin
		for id in game.peers:
			var car = game.car("AB"[index], id)
			var is_on_grid = car.visible and car.position.distance_to(grid) < 0.5
			var seen = [is_on_grid, car.get_node("Replica").get_driver(), car.livery]
			check_equal(seen, [true, drivers[index], "new"], "on the grid, driver, livery " + label)


func test_a_race_restarts_however_late_or_early_the_host_is():
	for delay in [-6.0, -1.5, -0.3, 0.0, 0.3, 1.5, 4.0, 20.0]:
		await restart(delay, [2, 3])


func test_the_drivers_may_swap_in_a_restart():
	for delay in [-4.0, 0.1, 1.5, 10.0]:
		await restart(delay, [3, 2])


func test_a_race_restarts_under_server_authority():
	for delay in [-3.0, 3.0]:
		await restart(delay, [2, 3], true)


func test_a_race_restarts_when_the_network_is_part_of_the_level():
	for delay in [-4.0, -0.5, 0.0, 0.5, 4.0]:
		await restart(delay, [2, 3], false, true)


func test_a_new_node_is_no_way_to_teleport():
	await strict_game()
	game.spawn("Car", 2)
	await seconds(2.0)
	game.car("Car", 2).free()
	game.spawn_on(2, "Car", 2, Vector2(900, 0))
	await seconds(5.0)
	check_less(game.car("Car", 3).position.x, 1.0, "where others see it before it could be there")
	await seconds(5.0)
	check_less(spread("Car", 2), 0.1, "gap afterwards")


func test_a_stall_of_the_host_is_nobodys_jump_though_another_client_is_silent():
	await strict_game()
	game.spawn("Car", 2, Vector2(0, -900), 60.0)
	await seconds(2.5)
	game.stall(3, true)
	for duration in [4.0, 3.0]:
		game.stall(1, true)
		await seconds(duration)
		game.stall(1, false)
		await seconds(2.0)
	check_equal(game.violations, [], "violations")
	check_greater(game.car("Car", 2).linear_velocity.z, 50.0, "speed")


func drive_bend(id, duration):
	game.car("Car", id).steering = 0.02
	game.car("Car", id).engine_force = 500.0
	await seconds(duration)


## Peer 2 is about to get the car, and must go on from where the host has it now.
func check_goes_on(label):
	var expected = game.car("Car", 1).position + game.car("Car", 1).linear_velocity
	await seconds(1.0)
	check(game.replica("Car", 2).is_driven_here(), "the player must drive " + label)
	check_less(game.car("Car", 2).position.distance_to(expected), 10.0, "way off course " + label)
	check_equal(game.violations, [], "violations " + label)


func test_a_driver_who_is_back_after_a_long_silence_goes_on_from_where_the_host_has_the_car():
	for game_seed in range(1, 7):
		new_game(100.0, game_seed)
		await game.gather([1, 2])
		game.spawn("Car", 1, Vector2.ZERO, 10.0)
		await seconds(1.0)
		game.replica("Car", 1).assign_driver(2)
		await seconds(1.0)
		game.stall(2, true)
		await seconds(32.0)
		await drive_bend(1, 4.0)
		# The one or two snapshots that go out before the hand-over may then be lost.
		game.link.loss = 0.4
		game.stall(2, false)
		while game.replica("Car", 1).get_driver() != 2:
			await ticks(1)
		game.link.loss = 0.0
		await check_goes_on("with seed %d" % game_seed)


func test_a_player_who_is_given_a_car_in_an_outage_goes_on_from_where_the_others_have_it():
	for is_mesh in [false, true]:
		for id in [1, 3]:
			new_game()
			game.link.mesh = is_mesh
			await game.gather([1, 2, 3])
			game.spawn("Car", 1)
			await seconds(1.0)
			game.replica("Car", 1).assign_driver(id)
			await seconds(2.0)
			cut_off(2, 12.0)
			await drive_bend(id, 11.8)
			game.replica("Car", 1).assign_driver(2)
			await check_goes_on("after peer %d, in a mesh: %s" % [id, is_mesh])
