extends "res://online_case.gd"
## `public_visibility` and `set_visibility_for`.

const ENGINES = ["jolt"]


func snapshots(id):
	return game.replica("Car", id).get_stats().snapshots


func test_a_peer_that_may_not_see_gets_nothing_and_then_one_clean_placement():
	for case in [[1, null], [2, null], [2, Game.serve]]:
		new_game(250.0)
		game.link.mesh = true
		await game.gather([1, 2, 3, 4])
		game.spawn("Car", case[0], Vector2.ZERO, 20.0, Props.racer, case[1])
		await seconds(1.5)
		game.replica("Car", 1).public_visibility = false
		game.replica("Car", 1).set_visibility_for(4, true)
		await seconds(0.7)
		var before = snapshots(3)
		var jumps = emissions(game.replica("Car", 3).teleported)
		game.replica("Car", 1).teleport(Props.standing(Vector2(300, 0), 0.0), Vector3.BACK * 20.0)
		game.replica("Car", 1).apply_impulse(Vector3.UP * 2000.0)
		await seconds(2.0)
		var seen = game.each(func(id): return game.car("Car", id).visible)
		check_equal(seen, [true, case[0] == 2, false, true], "who sees it")
		check_equal(snapshots(3), before, "snapshots")
		check_less(game.car("Car", 3).position.x, 1.0, "the hidden body's x")
		check_equal(
			game.replica("Car", 3).get_state_at(game.network(3).get_world_time()), null, "state"
		)
		game.replica("Car", 1).set_visibility_for(3, true)
		var worst = 0.0
		for _tick in 60:
			await ticks(1)
			if game.car("Car", 3).visible:
				worst = maxf(
					worst, game.car("Car", 3).position.distance_to(game.car("Car", 4).position)
				)
		check(game.car("Car", 3).visible, "it is in view again")
		check_less(worst, 0.4, "distance from another client's, which may be a tick apart")
		check_equal([jumps.size(), game.violations], [1, []], "placements and violations")


func test_one_that_is_hidden_from_its_spawn_never_reaches_a_peer_and_comes_into_view_at_rest():
	new_game()
	await game.gather([1, 2])
	var hide = func(replica): replica.public_visibility = false
	game.spawn_on(1, "Car", 1, Vector2(50.0, 0.0), 0.0, Props.vehicle, hide)
	await seconds(4.0)
	await game.gather([3])
	for id in [2, 3]:
		game.spawn_on(id, "Car", 1, Vector2.ZERO, 0.0, Props.vehicle)
	await seconds(2.0)
	check_equal([snapshots(2), snapshots(3)], [0, 0], "snapshots")
	check_equal(
		game.each(func(id): return game.car("Car", id).visible), [true, false, false], "seen"
	)
	game.replica("Car", 1).set_visibility_for(0, true)
	await seconds(0.4)
	check_equal(game.each(func(id): return game.car("Car", id).visible), [true, true, true], "seen")
	check_less(spread("Car", 1), 0.02, "gap")


func test_a_hidden_vehicle_is_no_obstacle_and_its_driver_sees_it():
	new_game()
	await game.gather([1, 2])
	game.spawn("Car", 1, Vector2.ZERO, 0.0, Props.vehicle)
	game.spawn("Other", 2, Vector2(0.0, -25.0), 15.0)
	await seconds(0.5)
	game.replica("Car", 1).public_visibility = false
	game.replica("Car", 1).teleport(Props.standing(Vector2(50, 0), 0.0))
	await seconds(2.0)
	check_greater(game.car("Other", 2).position.z, 10.0, "how far it has got")
	game.replica("Car", 1).assign_driver(2)
	await seconds(1.0)
	check(game.car("Car", 2).visible, "its driver sees it")
	check_less(
		game.car("Car", 2).position.distance_to(Vector3(50, 0.76, 0)), 0.3, "its place's error"
	)


func test_a_wrong_call_says_why():
	new_game()
	await game.gather([1, 2])
	game.spawn("Car", 2)
	await seconds(0.5)
	expect_message("only the host says who sees a vehicle")
	game.replica("Car", 2).set_visibility_for(0, false)
	expect_message("no peer has a negative id")
	game.replica("Car", 1).set_visibility_for(-2, true)
	check(game.replica("Car", 2).public_visibility, "it is still public")


func test_a_passenger_and_a_hitched_trailer_are_kept_from_those_who_may_not_see_their_vehicle():
	new_game()
	await game.gather([1, 2, 3, 4])
	game.spawn("Car", 2)
	game.spawn("Rider", 4, Vector2(3.0, 0.0))
	for id in game.peers:
		game.hitch_trailer("Car", id)
		var own = VehicleReplica.new()
		own.name = "Replica"
		own.starts_with_driver = false
		game.car("Trailer", id).add_child(own)
	await seconds(1.5)
	game.replica("Rider", 4).carrier = game.replica("Car", 4)
	game.car("Car", 2).engine_force = 1000.0
	game.replica("Car", 1).set_visibility_for(4, true)
	var labels = ["Car", "Rider", "Trailer"]
	for is_public in [false, true]:
		game.replica("Car", 1).public_visibility = is_public
		await seconds(1.0)
		var before = labels.map(func(it): return game.replica(it, 3).get_stats().snapshots)
		await seconds(2.0)
		for index in labels.size():
			var label = labels[index]
			var seen = game.each(func(id): return is_shown(game.car(label, id)))
			check_equal(seen, [true, true, is_public, true], "who sees " + label)
			var is_told = game.replica(label, 3).get_stats().snapshots > before[index]
			check_equal(is_told, is_public, "whether peer 3 is told of " + label)
