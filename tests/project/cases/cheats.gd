extends "res://online_case.gd"
## What a cheat cannot do to other players while checks are enforced.

## The default top speed times the default tolerance.
const LIMIT = 112.0


## Peer 2 moves its car by `cheat(body, tick)`, through peer 3's. Gives the victim's highest speed.
func attack(from, cheat, is_served = false):
	await strict_game()
	game.spawn("Victim", 3, Vector2.ZERO, 0.0, Props.vehicle, Game.serve if is_served else null)
	game.spawn("Cheat", 2, from, 0.0, Props.vehicle)
	await seconds(2.0)
	game.car("Cheat", 2).add_collision_exception_with(game.car("Victim", 2))
	var fastest = 0.0
	for tick in 300:
		cheat.call(game.car("Cheat", 2), tick)
		await ticks(1)
		fastest = maxf(fastest, game.car("Victim", 1 if is_served else 3).linear_velocity.length())
	check(game.violations.all(func(it): return it[0] == 2), "only the sender may be accused")
	return fastest


func burst(car, tick):
	car.linear_velocity = Vector3.BACK * (250.0 if tick >= 60 and tick < 70 else 0.0)


## A crash excuses any speed while slowing down, so the host passes these snapshots on.
func thrown(car, tick):
	if tick == 0:
		var behind = car.transform.translated(Vector3.FORWARD * 3.0)
		car.get_parent().add_child(Props.block(Vector3(4, 2, 1), behind))
	var speed = -8.0 if tick < 8 else 400.0 - tick if tick >= 16 and tick < 56 else 0.0
	car.linear_velocity = Vector3.BACK * speed


func hop(car, tick):
	car.position.z += 4.0 if tick < 12 else 0.0


func test_a_burst_of_speed_throws_nobody_and_is_reported():
	for spec in [[16, false], [30, false], [16, true], [20, true], [26, true]]:
		expect_message("it goes too fast")
		check_less(await attack(Vector2(0, -spec[0]), burst, spec[1]), LIMIT, "the victim's speed")
		check_equal(game.violations, [[2, VehicleNetwork.VIOLATION_SPEED]], "violations")


func test_what_passes_the_checks_hits_no_harder_than_the_limit():
	var speeds = []
	for is_served in [false, true]:
		for distance in [14, 22, 30, 38]:
			speeds.append(await attack(Vector2(0, -distance), hop, is_served))
		for distance in range(30, 151, 5):
			speeds.append(await attack(Vector2(0, -distance), thrown, is_served))
	check_less(speeds.max(), LIMIT, "the victim's highest speed")
	check_greater(speeds.max(), 20.0, "the same, since some must hit")


func test_a_burst_is_reported_long_after_a_crash_and_with_no_physics():
	var late = func(car, tick):
		if tick < 16:
			thrown(car, tick)
		else:
			burst(car, tick)
	expect_message("it goes too fast")
	check_less(await attack(Vector2(0, -20), late), 1.0, "the victim's speed")
	expect_message("it goes too fast")
	await strict_game()
	game.spawn("Victim", 3)
	game.spawn("Cheat", 2, Vector2(0, -40), 0.0, func(): return Node3D.new())
	await seconds(2.0)
	for _tick in 10:
		game.car("Cheat", 2).position.z += 4.0
		await ticks(1)
	await seconds(1.0)
	check_equal(game.violations, [[2, VehicleNetwork.VIOLATION_SPEED]], "violations")


func test_a_blast_and_a_fall_beside_another_are_honest_and_followed():
	await strict_game()
	for index in 2:
		var equip = func(it): it.expected_top_speed = 20.0
		game.spawn(str(index), 2 + index, Vector2(index * 4, 0), 0.0, Props.vehicle, equip)
	await seconds(2.0)
	game.car("0", 2).linear_velocity = Vector3(-26, 26, 0)
	await seconds(8.0)
	check_less(game.car("0", 2).position.x, -40.0, "where the blast has thrown it")
	for index in 2:
		game.replica(str(index), 1).teleport(Transform3D(Basis(), Vector3(index * 4, 900, 0)))
	await seconds(10.0)
	check_less(game.car("0", 2).linear_velocity.y, -50.0, "its fall")
	check_less(spread("0", 2), 1.0, "gap")
	check_equal(game.violations, [], "violations")


func test_spinning_hits_no_harder_than_the_limit():
	var spin = func(car, tick):
		game.replica("Cheat", 1).expected_top_speed = 10.0
		car.angular_velocity = Vector3.UP * (45.0 if tick >= 30 and tick < 70 else 0.0)
	for is_served in [false, true]:
		expect_message("it goes too fast")
		check_less(await attack(Vector2(2.3, 0), spin, is_served), 16.0, "the victim's speed")


func test_a_slow_vehicle_that_is_pushed_along_is_not_accused():
	await strict_game()
	game.spawn("Slow", 3, Vector2.ZERO, 0.0, Props.racer, func(it): it.expected_top_speed = 5.0)
	game.spawn("Fast", 2, Vector2(0, -4.3))
	await seconds(2.0)
	game.car("Fast", 2).engine_force = 5000.0
	await seconds(12.0)
	check_greater(game.car("Slow", 3).linear_velocity.length(), 2.0 * 8.0, "its speed")
	check_equal(game.violations, [], "violations")


## Peer 2's car hangs 15 m up. `equip` adds to it on each peer. Gives who is accused of hovering.
func hover(equip):
	new_game()
	await game.gather([1, 2, 3])
	game.spawn("Car", 2)
	game.peers.keys().map(equip)
	await seconds(1.0)
	for _tick in 480:
		game.car("Car", 2).linear_velocity.y = 15.0 - game.car("Car", 2).position.y
		game.car("Car", 2).angular_velocity = Vector3.ZERO
		await ticks(1)
	return game.violations.filter(func(it): return it[1] == VehicleNetwork.VIOLATION_HOVER)


func test_a_trailer_a_passenger_or_a_part_of_its_own_does_not_excuse_hovering():
	var trailer = func(id): game.hitch_trailer("Car", id)
	var passenger = func(id):
		game.spawn_on(id, "Rider", 3, Vector2.ZERO, 0.0, Props.crate.bind(Vector3.ONE, 80.0))
		game.car("Rider", id).position.y = 2.0
		if id == 3:
			game.replica("Rider", id).carrier = game.replica("Car", id)
	var turret = func(id):
		game.car("Car", id).add_child(
			Props.block(Vector3.ONE, Transform3D(Basis(), Vector3.UP * 2.0))
		)
	for equip in [trailer, passenger, turret]:
		expect_message("it hovers")
		check_equal((await hover(equip)).front(), [2, VehicleNetwork.VIOLATION_HOVER], "violation")


func test_a_car_on_an_aircraft_does_not_hover():
	new_game()
	await game.gather([1, 2, 3])
	game.spawn("Deck", 1, Vector2.ZERO, 0.0, Props.crate.bind(Vector3(20, 1, 20), 1e6))
	game.spawn("Car", 2)
	for id in game.peers:
		game.car("Deck", id).gravity_scale = 0.0
		game.car("Deck", id).position.y = 30.0
		game.car("Car", id).position.y = 31.3
	await seconds(8.0)
	check_greater(game.car("Car", 2).position.y, 25.0, "height")
	check_equal(game.violations, [], "violations")


func test_malformed_values_leave_one_line_in_the_hosts_log():
	expect_message("has a reliable value that is too large, of the wrong type, or refused")
	await strict_game()
	spawn_gadget("Car", 2, ["stats"])
	await seconds(1.0)
	var whole = var_to_bytes({"a": [1.5, "two", Vector3.ONE], "b": PackedStringArray(["x"])})
	var payloads = range(whole.size()).map(func(length): return whole.slice(0, length))
	payloads += [{"a": [NAN]}, {"a": PackedFloat32Array([INF])}, {"a": Color(NAN, 0, 0)}].map(
		func(it): return var_to_bytes(it)
	)
	for bytes in payloads:
		game.network(2).rpc_id(1, "_receive_message", forged_value("stats", bytes))
		await ticks(1)
	await seconds(1.0)
	check_equal(game.network(1).get_stats().dropped.violation, payloads.size(), "dropped")
	check_equal(game.each(func(id): return game.car("Car", id).stats), [{}, {}, {}], "values")


func test_a_passenger_is_never_drawn_elsewhere_and_may_bail_out_at_speed():
	await strict_game()
	game.spawn("Car", 2, Vector2(0, -300), 20.0)
	var slow = func(it): it.expected_top_speed = 6.0
	game.spawn("Rider", 3, Vector2(4, -280), 0.0, Props.crate.bind(Vector3.ONE, 80.0), slow)
	await seconds(1.0)
	game.replica("Rider", 3).carrier = game.replica("Car", 3)
	var nearest = INF
	for _frame in 120:
		await get_tree().process_frame
		nearest = minf(nearest, game.car("Rider", 1).position.length())
	check_greater(nearest, 200.0, "its least distance from the origin")
	game.replica("Rider", 3).carrier = null
	await seconds(4.0)
	check_equal(game.violations, [], "violations")
