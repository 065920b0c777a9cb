extends "res://online_case.gd"
## The game's collision layers and exceptions, beside the addon's own.


func offline_passenger():
	new_game()
	await game.gather([1])
	game.spawn("Car", 1)
	game.spawn("Load", 1, Vector2(0.0, 6.0), 0.0, Props.crate.bind(Vector3.ONE, 20.0))
	await ticks(5)


func test_a_passengers_own_exception_outlasts_its_ride():
	await offline_passenger()
	game.replica("Load", 1).carrier = game.replica("Car", 1)
	await ticks(5)
	game.car("Load", 1).add_collision_exception_with(game.car("Car", 1))
	game.replica("Load", 1).carrier = null
	await seconds(1.0)
	check_equal(game.car("Load", 1).get_collision_exceptions(), [game.car("Car", 1)], "its own")
	check_equal(game.car("Car", 1).get_collision_exceptions(), [], "the carrier's")


func test_a_freed_passenger_leaves_no_exception_behind():
	await offline_passenger()
	game.replica("Load", 1).carrier = game.replica("Car", 1)
	await ticks(5)
	check_equal(game.car("Car", 1).get_collision_exceptions().size(), 1, "exceptions in the ride")
	game.car("Load", 1).free()
	check_equal(game.car("Car", 1).get_collision_exceptions(), [], "exceptions after it")


func test_a_freed_network_leaves_a_lagging_car_solid_and_the_games_exceptions_alone():
	new_game()
	await game.gather([1, 2])
	var equip = func(replica):
		replica.profile = ReplicaProfile.new()
		replica.profile.ghost_after = 0.3
	game.spawn("Silent", 2, Vector2.ZERO, 3.0, Props.racer, equip)
	for side in [-1, 1]:
		game.spawn("Car%d" % side, 1, Vector2(side * 2.5, 0.0), 3.0)
	var silent = game.car("Silent", 1)
	silent.add_collision_exception_with(game.car("Car1", 1))
	await seconds(1.0)
	game.stall(2, true)
	await seconds(1.0)
	var layers = PhysicsServer3D.body_get_collision_layer.bind(silent.get_rid())
	check_equal([silent.get_collision_exceptions().size(), layers.call()], [2, 0], "while it lags")
	game.network(1).free()
	check_equal(silent.get_collision_exceptions(), [game.car("Car1", 1)], "exceptions")
	check_equal(layers.call(), 1, "layers")


## An error in the log would fail it.
func test_the_games_exception_for_a_freed_body_logs_nothing():
	await offline_passenger()
	for label in ["Car", "Load"]:
		var shell = Props.crate(Vector3.ONE, 1.0)
		game.peers[1].add_child(shell)
		game.car(label, 1).add_collision_exception_with(shell)
		shell.free()
	game.replica("Load", 1).carrier = game.replica("Car", 1)
	await seconds(0.5)
	check(game.car("Load", 1).freeze, "it rides")


func test_cars_that_the_game_lets_through_each_other_are_not_kept_apart():
	for by_layers in [true, false]:
		new_game()
		await game.gather([1, 2, 3])
		game.spawn("Slow", 2, Vector2.ZERO, 20.0)
		game.spawn("Fast", 3, Vector2(0.0, -8.0), 22.0)
		for id in game.peers:
			if by_layers:
				game.car("Slow", id).collision_layer = 2
				game.car("Fast", id).collision_layer = 2
			else:
				game.car("Slow", id).add_collision_exception_with(game.car("Fast", id))
		var gaps = []
		for tick in 200:
			for spec in [["Slow", 2], ["Fast", 3]]:
				game.car(spec[0], spec[1]).steering = 0.015 * cos(tick / 6.0)
			await ticks(1)
			gaps.append(maxf(spread("Slow", 2), spread("Fast", 3)))
		var apart = game.car("Slow", 2).position.distance_to(game.car("Fast", 3).position)
		check_less(apart, 3.0, "distance between the real cars")
		check_less(gaps.slice(90).max(), 0.2, "largest gap")
