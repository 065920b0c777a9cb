extends "res://gate_case.gd"
## Crossings while machines stall and lines fail.

const ENGINES = ["jolt"]


## A peer joins the race of `approach`, with its cars far from where they really are.
func join_late(id):
	game.join(id)
	add_gate("Line", 0.0, [id])
	game.spawn_on(id, "Leader", 2, Vector2(300.0, 0.0))
	game.spawn_on(id, "Second", 3, Vector2(310.0, 0.0))


func test_a_stall_of_any_other_peer_changes_no_time():
	for distance in [40.0, 7.0, 0.5]:
		for duration in [0.3, 5.0]:
			await approach(distance)
			var due = game.network(2).get_world_time() - game.car("Leader", 2).position.z / 25.0
			game.stall(1, true)
			await seconds(duration)
			game.stall(1, false)
			await seconds(3.0)
			check_finish("with %s s from %s m" % [duration, distance])
			check_less(absf(truths.Leader - due), 0.005, "the leader's clock has moved by")
			check_equal(game.violations, [], "violations")


func test_no_lap_is_lost_while_the_host_stands_still_for_minutes():
	await start()
	spawn_timed("Car", 2, Vector2(0.0, -5.0), 10.0)
	var car = game.car("Car", 2)
	var laps = {}
	car.steering = 0.08
	for second in 200:
		game.stall(1, second in range(3, 190))
		car.engine_force = 1000.0 if car.linear_velocity.length() < 10.0 else 0.0
		await seconds(1.0)
		laps[truths.get("Car")] = true
	check_greater(laps.size(), 8, "laps")
	check_equal(agreed().size(), laps.size(), "crossings")
	for lap in mini(laps.size(), crossings[3].size()):
		check_less(absf(crossings[3][lap][2] - laps.keys()[lap]) * 1000.0, 2.0, "error in ms")
	check_equal(game.violations, [], "violations")


func test_a_stall_of_the_machine_that_simulates_a_car_costs_it_that_time():
	for equip in [null, Game.serve]:
		await approach(10.0, false, equip)
		var id = 1 if equip else 2
		var due = game.network(id).get_world_time() - game.car("Leader", id).position.z / 25.0
		game.stall(id, true)
		await seconds(1.0)
		game.stall(id, false)
		await seconds(2.0)
		var told = crossings[3].filter(func(it): return it[1] == "Leader")
		check_equal([agreed().size(), told.size()], [2, 1], "crossings, and the leader's")
		check_less(absf(told[0][2] - due - 1.0), 0.02, "seconds off")


func test_the_others_wait_for_a_silent_leader():
	for duration in [0.6, 3.0, 5.0, 9.0]:
		await approach(5.0)
		cut_off(2, duration)
		await seconds(duration + 1.5)
		check_finish("after %s s" % duration)


func test_a_car_is_timed_by_its_own_path_where_the_hosts_copy_misses_the_gate():
	await start()
	spawn_timed("Car", 2, Vector2(-14.0, -100.0), 20.0)
	await seconds(1.5)
	cut_off(2, 5.0)
	game.car("Car", 2).steering = 0.016
	await seconds(4.5)
	check_less(game.car("Car", 1).position.x, -10.0, "where the host's copy passes")
	await seconds(2.0)
	check_equal(agreed(), [["Car", true]], "crossings")
	check_less(absf(crossings[3][0][2] - truths.Car) * 1000.0, 2.0, "error in ms")


func test_a_parked_car_that_sets_off_in_an_outage_is_waited_for():
	await start()
	spawn_timed("Leader", 2, Vector2(-4.0, -3.0), 0.0)
	spawn_timed("Second", 3, Vector2(4.0, -125.0), 25.0)
	await seconds(2.0)
	cut_off(2, 5.0)
	game.car("Leader", 2).engine_force = 1500.0
	await seconds(6.5)
	check_finish("from rest")


func test_after_ten_seconds_the_hosts_copy_counts_and_the_real_car_does_not_again():
	for is_stalled in [false, true]:
		await approach(5.0)
		if is_stalled:
			game.stall(2, true)
		else:
			cut_off(2, 14.0)
		await seconds(9.5)
		check_equal(crossings[3], [], "crossings before")
		await seconds(1.0)
		check_equal(crossings[3].map(func(it): return it[1]), ["Leader", "Second"], "and after")
		await seconds(3.5)
		game.stall(2, false)
		await seconds(3.0)
		check_equal(agreed().size(), 2, "crossings in the end")


func test_a_player_who_returns_keeps_the_gate_that_the_car_has_coasted_through():
	for absence in [0.6, 2.0, 4.0]:
		await approach(10.0)
		game.network(1).set_player_key(2, "ada")
		game.stall(2, true)
		await seconds(absence)
		join_late(4)
		await seconds(0.5)
		game.network(1).set_player_key(4, "ada")
		await seconds(2.0)
		game.leave(2)
		check_equal(agreed(), [["Leader", true], ["Second", true]], "after %s s" % absence)


func test_a_player_who_returns_goes_on_from_the_hosts_copy_however_soon_they_are_recognised():
	for wait in range(4, 30, 3):
		await approach(35.0, false, null, 30.0)
		game.network(1).set_player_key(2, "ada")
		game.stall(2, true)
		await seconds(2.0)
		join_late(4)
		await ticks(wait)
		game.network(1).set_player_key(4, "ada")
		await seconds(2.0)
		var told = crossings[3].map(func(it): return it[1])
		check_equal(told, ["Leader", "Second"], "crossings after %d ticks" % wait)


func test_a_car_that_goes_to_a_returning_player_right_on_the_line_crosses_it():
	for step in 10:
		await approach(20.0)
		game.network(1).set_player_key(2, "ada")
		game.leave(2)
		while game.car("Leader", 1).position.z < -2.8 - step * 0.4:
			await ticks(1)
		join_late(4)
		await ticks(7)
		game.network(1).set_player_key(4, "ada")
		await seconds(2.0)
		var told = crossings[3].map(func(it): return it[1])
		check_equal(told, ["Leader", "Second"], "crossings in step %d" % step)


func test_a_teleport_just_past_the_line_undoes_nothing():
	for caller in [2, 1]:
		for step in 6:
			await approach(0.1 + step * 0.13)
			while game.car("Leader", caller).position.z <= 0.0:
				await ticks(1)
			game.replica("Leader", caller).teleport(Props.standing(Vector2(-4.0, -30.0), 0.0))
			await seconds(1.5)
			check_equal(agreed(), [["Leader", true], ["Second", true]], "by peer %d" % caller)


func test_a_car_that_the_host_has_taken_away_crosses_nothing_before_it_knows():
	await approach(20.0)
	cut_off(2, 2.0)
	game.replica("Leader", 1).teleport(Props.standing(Vector2(-4.0, -60.0), 0.0))
	await seconds(4.0)
	check_equal([agreed(), game.violations], [[["Second", true]], []], "crossings, violations")


func test_gates_that_only_the_real_car_has_passed_in_a_long_outage_keep_their_times():
	await start()
	add_gate("Second", 40.0)
	spawn_timed("Car", 2, Vector2(-30.0, -120.0), 20.0)
	game.spawn("Other", 3, Vector2(5.0, -260.0), 20.0)
	await seconds(1.0)
	cut_off(2, 15.0)
	game.car("Car", 2).global_basis = Basis(Vector3.UP, 0.23)
	game.car("Car", 2).linear_velocity = game.car("Car", 2).basis.z * 20.0
	await seconds(17.0)
	check_equal(agreed().size(), 4, "crossings")
	var own = crossings[3].filter(func(it): return it[1] == "Car")
	check_less(absf(own[0][2] - truths.Car) * 1000.0, 2.0, "error in ms")
	check_greater(own[1][2] - own[0][2], 2.0, "the sector's time")
