extends "res://gate_case.gd"
## `ReplicaGate`, and fair starts.

const ENGINES = ["jolt"]


func test_a_photo_finish_is_timed_to_a_millisecond_and_told_in_order():
	for is_served in [false, true]:
		for round_trip in [100.0, 250.0]:
			await start(round_trip)
			for id in [1, 2, 3]:
				var equip = Game.serve if is_served else null
				spawn_timed(
					"Car%d" % id, id, Vector2(id * 4.0 - 8.0, -90.0 + id * 0.15), 35.0, equip
				)
			for tick in 240:
				for id in [1, 2, 3]:
					game.car("Car%d" % id, id).engine_force = (
						300.0 if (tick / 13 + id) % 2 else -300.0
					)
				await ticks(1)
			check_equal(agreed().size(), 3, "crossings")
			var times = crossings[1].map(func(it): return it[2])
			var errors = crossings[1].map(func(it): return absf(it[2] - truths[it[1]]))
			check_less(
				errors.max() * 1000.0,
				1.0,
				"error in ms at %d ms, served %s" % [round_trip, is_served]
			)
			check(times[0] <= times[1] and times[1] <= times[2], "out of order: %s" % [times])


func test_reversing_crosses_back_and_passing_beside_or_standing_on_the_line_crosses_nothing():
	await start()
	game.spawn("Beside", 2, Vector2(11.5, -10.0), 10.0)
	game.spawn("Parked", 3, Vector2(5.0, 0.0))
	game.spawn("Car", 2, Vector2(0.0, -10.0), 8.0)
	game.car("Car", 2).engine_force = -700.0
	for tick in 480:
		game.car("Parked", 3).linear_velocity.z = 0.3 * cos(tick * 0.2)
		await ticks(1)
	check_equal(agreed(), [["Car", true], ["Car", false]], "crossings")


func test_a_teleport_over_the_line_crosses_nothing():
	await start()
	game.spawn("Car", 2, Vector2(0.0, -0.5))
	for step in [[2, 0.5], [1, -0.5], [2, 30.0], [1, -20.0]]:
		await seconds(1.0)
		game.replica("Car", step[0]).teleport(Props.standing(Vector2(0.0, step[1]), 0.0))
	await seconds(1.0)
	check_equal(agreed(), [], "crossings")


func test_a_transfer_or_an_outage_on_the_line_gives_one_crossing():
	for distance in [0.5, 1.5, 2.5, 3.5]:
		for is_transfer in [true, false]:
			await start(250.0)
			spawn_timed("Car", 2, Vector2(0.0, -25.0), 12.0)
			while game.car("Car", 2).position.z < -distance:
				await ticks(1)
			if is_transfer:
				game.replica("Car", 1).assign_driver(3)
			else:
				game.link.black_out(0.5)
			await seconds(2.5)
			check_equal(agreed(), [["Car", true]], "crossings from %s m" % distance)
			check_less(absf(crossings[1][0][2] - truths.Car) * 1000.0, 1.0, "error in ms")


func test_a_new_host_goes_on_timing_and_repeats_nothing():
	await start(100.0, true)
	add_gate("Second", 20.0)
	game.spawn("Car", 3, Vector2(0.0, -30.0), 20.0)
	await seconds(2.4)
	game.leave(1)
	await seconds(3.0)
	check_equal(agreed().size(), 2, "crossings")
	check_equal(crossings[3].map(func(it): return it[0]), ["Line", "Second"], "gates")


func test_a_gate_with_no_area_says_so():
	await start()
	expect_message("its size has no area")
	game.peers[1].get_node("Line").size = Vector2(NAN, 3.0)
	await seconds(0.2)


func test_a_start_by_the_world_time_is_fair_in_both_modes():
	for is_served in [false, true]:
		await start(250.0)
		for id in [1, 2, 3]:
			spawn_timed(
				"Car%d" % id,
				id,
				Vector2(id * 4.0 - 8.0, -10.0),
				0.0,
				Game.serve if is_served else null
			)
		await seconds(3.0)
		var go = game.network(1).get_world_time() + 1.008
		var drive = func(peer):
			if peer.network.get_world_time() >= go:
				game.car("Car%d" % peer.id, peer.id).engine_force = 1500.0
		game.ticked.connect(drive)
		await seconds(4.5)
		check_equal(agreed().size(), 3, "crossings")
		var spread_ms = (crossings[1][2][2] - crossings[1][0][2]) * 1000.0
		check_less(spread_ms, 1000.0 / 60.0, "from first to last in ms, served %s" % is_served)


func test_an_older_client_is_never_ahead_of_the_host_as_it_connects():
	new_game(250.0)
	var client = game.add_peer(2, false)
	await seconds(10.0)
	await game.gather([1])
	var times = []
	client.api.connected_to_server.connect(func(): times.append(client.network.get_world_time()))
	client.api.multiplayer_peer = game.link.create_peer(2)
	await client.api.connected_to_server
	for _tick in 60:
		await ticks(1)
		times.append(client.network.get_world_time())
	check_less(times.max() - game.network(1).get_world_time(), 0.05, "its latest time, ahead by")
	check_greater(times[-1], 2.0, "its time in the end")
