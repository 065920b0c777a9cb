extends "res://online_case.gd"
## `apply_impulse`.

const BLAST = Vector3(8.0, 6.0, 0.0) * Props.CAR_MASS


static func puck():
	var body = Props.crate(Vector3.ONE, 100.0)
	body.gravity_scale = 0.0
	body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	return body


func start(round_trip, game_seed = 1):
	new_game(round_trip, game_seed)
	game.prepare = func(peer): peer.network.enforce_checks = true
	await game.gather([1, 2, 3])


func test_the_hosts_blast_shows_at_once_and_is_never_undone():
	for speed in [15.0, 0.0]:
		for round_trip in [100.0, 250.0]:
			await start(round_trip)
			game.spawn("Car", 2, Vector2.ZERO, speed, Props.vehicle)
			await seconds(3.0)
			game.replica("Car", 1).apply_impulse(BLAST)
			await ticks(2)
			check_greater(game.car("Car", 1).position.x, 0.1, "move in two ticks")
			var furthest = {1: 0.0, 2: 0.0, 3: 0.0}
			var back = 0.0
			for _tick in 90:
				await ticks(1)
				for id in furthest:
					furthest[id] = maxf(furthest[id], game.car("Car", id).position.x)
					back = maxf(back, furthest[id] - game.car("Car", id).position.x)
			check_less(back, 0.05, "slide back at %d m/s and %d ms" % [speed, round_trip])
			check_greater(furthest[2], 7.0, "the real car's throw")
			await seconds(2.0)
			check_less(spread("Car", 2), 0.15, "gap")
			check_equal(game.violations, [], "violations")


func test_each_acts_once_under_loss_and_across_transfers():
	for game_seed in 24:
		await start(250.0, game_seed)
		game.spawn("Puck", 2, Vector2.ZERO, 0.0, puck)
		await seconds(1.0)
		game.link.loss = 0.1
		for index in 12:
			game.replica("Puck", 1).apply_impulse(Vector3.RIGHT * 100.0)
			await ticks(1 + index * 2)
			if index % 3 == game_seed % 3:
				game.replica("Puck", 1).assign_authority([3, 1, 2, 3][index / 3])
		await seconds(3.0)
		for id in game.peers:
			check_less(absf(game.car("Puck", id).linear_velocity.x - 12.0), 0.3, "speed's error")


func test_an_impulse_off_the_centre_turns_the_real_body_as_the_bodys_own_would():
	await start(100.0)
	game.spawn("Puck", 2, Vector2.ZERO, 0.0, puck)
	game.spawn("Twin", 2, Vector2(10.0, 0.0), 0.0, puck)
	await seconds(1.0)
	game.replica("Puck", 1).apply_impulse(Vector3.RIGHT * 100.0, Vector3.BACK * 0.4)
	game.replica("Twin", 2).apply_impulse(Vector3.RIGHT * 100.0, Vector3.BACK * 0.4)
	await seconds(0.5)
	for label in ["Puck", "Twin"]:
		check_less(absf(game.car(label, 3).angular_velocity.y - 2.3), 0.1, "spin's error")


func test_a_wrong_call_says_why_and_does_nothing():
	await start(100.0)
	game.spawn("Puck", 2, Vector2.ZERO, 0.0, puck)
	game.spawn("Person", 2, Vector2(10.0, 0.0), 0.0, func(): return Node3D.new())
	await seconds(1.0)
	expect_message("apply_impulse() did nothing: this peer is neither")
	game.replica("Puck", 3).apply_impulse(BLAST)
	expect_message("apply_impulse() did nothing: the impulse or its position is not finite")
	game.replica("Puck", 1).apply_impulse(Vector3.INF)
	expect_message("apply_impulse() did nothing: its body is no RigidBody3D")
	game.replica("Person", 1).apply_impulse(BLAST)
	game.network(3).rpc_id(
		1,
		"_receive_message",
		(
			PackedByteArray([WIRE_VERSION, 22, 0, 1])
			+ PackedFloat64Array([900, 0, 0, 0, 0, 0]).to_byte_array()
			+ PackedByteArray([0])
		)
	)
	await seconds(1.0)
	check_equal(game.network(1).get_stats().dropped.not_authority, 1, "forgeries dropped")
	for id in game.peers:
		check_less(game.car("Puck", id).linear_velocity.length(), 0.01, "speed")


func test_a_parked_car_is_thrown_once_however_soon_it_changes_hands():
	for way in [[2, 3], [2, 1], [1, 2]]:
		for wait in [0, 1, 3, 12]:
			await start(250.0)
			game.spawn("Car", way[0], Vector2.ZERO, 0.0, Props.vehicle)
			await seconds(2.0)
			game.replica("Car", 1).apply_impulse(Vector3.UP * 10.0 * Props.CAR_MASS)
			await ticks(wait)
			game.replica("Car", 1).assign_driver(way[1])
			var peak = 0.0
			for _tick in 90:
				await ticks(1)
				peak = maxf(peak, game.car("Car", way[1]).position.y)
			check_less(absf(peak - 5.5), 1.5, "peak's error from %s after %d ticks" % [way, wait])


func check_speeds(expected, label):
	for id in game.peers:
		var error = absf(game.car("Puck", id).linear_velocity.x - expected)
		check_less(error, 0.03, "%s: speed's error on peer %d" % [label, id])


func test_none_of_a_burst_is_lost_in_an_outage_whoever_has_the_body_afterwards():
	for next in [2, 3]:
		await start(100.0)
		game.spawn("Puck", 2, Vector2.ZERO, 0.0, puck)
		await seconds(1.0)
		game.link.black_out(3.0)
		for _tick in 120:
			for _impulse in 6:
				game.replica("Puck", 1).apply_impulse(Vector3.RIGHT)
			await ticks(1)
		game.replica("Puck", 1).assign_authority(next)
		await seconds(6.0)
		check_speeds(7.2, "on to %d" % next)


func test_a_host_that_has_joined_late_loses_none():
	new_game()
	game.link.mesh = true
	await game.gather([1, 3])
	game.spawn("Puck", 3, Vector2.ZERO, 0.0, puck)
	await seconds(1.0)
	for host in [1, 2]:
		for _impulse in 5:
			game.replica("Puck", host).apply_impulse(Vector3.RIGHT * 100.0)
		await seconds(2.0)
		check_speeds(host * 5.0, "under host %d" % host)
		if host == 1:
			await game.gather([2])
			game.spawn_on(2, "Puck", 3, Vector2.ZERO, 0.0, puck)
			await seconds(1.0)
			game.leave(1)
			await seconds(1.0)


func test_a_teleport_undoes_the_impulses_before_it_and_none_after_it():
	for way in [[2, 2], [2, 3], [1, 2]]:
		await start(100.0)
		game.spawn("Puck", way[0], Vector2.ZERO, 0.0, puck)
		await seconds(1.0)
		game.replica("Puck", 1).apply_impulse(Vector3.RIGHT * 500.0)
		game.replica("Puck", 1).teleport(Transform3D(Basis(), Vector3(200.0, 5.0, 0.0)))
		game.replica("Puck", 1).apply_impulse(Vector3.RIGHT * 100.0)
		game.replica("Puck", 1).assign_authority(way[1])
		await seconds(3.0)
		check_speeds(1.0, str(way))


func test_a_call_that_is_refused_in_every_tick_is_logged_once():
	await start(100.0)
	game.spawn("Puck", 2, Vector2.ZERO, 0.0, puck)
	game.spawn("Served", 2, Vector2(10.0, 0.0), 0.0, Props.racer, Game.serve)
	await seconds(1.0)
	for call in ["apply_impulse", "teleport", "assign_authority", "set_player_key"]:
		expect_message(call + "() did nothing")
	expect_message("assign_driver() did nothing: only the host")
	expect_message("assign_driver() did nothing: peer 70 is not connected")
	expect_message("shift_origin(")
	expect_message("host_peer cannot be 2")
	for tick in 5:
		game.replica("Puck", 3).apply_impulse(BLAST)
		game.replica("Puck", 3).teleport(Transform3D())
		game.replica("Puck", 3).assign_driver(3)
		game.replica("Puck", 1).assign_driver(70 + tick)
		game.replica("Served", 1).assign_authority(2)
		game.network(3).set_player_key(3, "ada")
		game.network(3).shift_origin(Vector3.INF)
		game.network(3).host_peer = 2
		await ticks(1)


func test_none_is_lost_when_the_host_passes_the_game_on_in_an_outage():
	new_game()
	game.link.mesh = true
	await game.gather([1, 2, 3])
	game.spawn("Puck", 2, Vector2.ZERO, 0.0, puck)
	await seconds(1.0)
	game.link.black_out(3.0)
	for _tick in 120:
		game.replica("Puck", 1).apply_impulse(Vector3.RIGHT * 10.0)
		await ticks(1)
	game.network(1).host_peer = 3
	await seconds(5.0)
	check_equal(game.network(2).host_peer, 3, "the host")
	check_less(absf(game.car("Puck", 2).linear_velocity.x - 12.0), 0.01, "speed's error")
