extends "res://online_case.gd"
## A mesh whose host leaves, dies or is not peer 1.

const Trials = preload("res://support/traffic_trials.gd")


## Each peer drives a car named after it at 30 m/s. The first hosts, and has a parked car too.
func mesh(ids, equip = null):
	new_game()
	game.link.mesh = true
	game.prepare = func(peer): peer.network.host_peer = ids[0]
	await game.gather(ids)
	for index in ids.size():
		var spot = Vector2(index * 6, -900)
		game.spawn(
			"Car%d" % ids[index],
			ids[index],
			spot,
			30.0,
			Gadget.make,
			func(replica):
				replica.synced_properties.append(Game.synced("livery", true))
				if equip:
					equip.call(replica)
		)
	game.spawn(
		"Parked", 1, Vector2(-20, 0), 0.0, Props.racer, func(it): it.starts_with_driver = false
	)
	await seconds(3.0)


## Runs on, and checks that no car hides or jumps and that no clock steps on the `watchers`.
func run_smoothly(duration, watchers, largest_step = 0.15):
	var cars = []
	for id in watchers:
		cars += game.peers[id].get_children().filter(func(it): return it is VehicleBody3D)
	var jumps = cars.map(func(car): return emissions(car.get_node("Replica").teleported))
	var worst = {step = 0.0, clock = 0.0, hidden = 0}
	for _tick in duration * 60:
		var places = cars.map(func(car): return car.position + car.linear_velocity / 60.0)
		var times = watchers.map(func(id): return game.network(id).get_time() + 1.0 / 60.0)
		await ticks(1)
		for index in cars.size():
			worst.step = maxf(worst.step, cars[index].position.distance_to(places[index]))
			worst.hidden += int(not cars[index].visible)
		for index in watchers.size():
			worst.clock = maxf(
				worst.clock, absf(game.network(watchers[index]).get_time() - times[index])
			)
	check_less(worst.step, largest_step, "largest step of a car, m")
	check_less(worst.clock, 0.002, "largest step of a clock, s")
	check_equal(
		[worst.hidden, jumps.max(), game.violations], [0, [], []], "hidden, jumps, violations"
	)


func check_hosted_by(heir, orphans):
	for id in game.peers:
		check_equal(game.network(id).host_peer, heir, "host_peer")
		for label in orphans:
			var seat = [
				game.replica(label, id).get_driver(),
				game.car(label, id).get_multiplayer_authority()
			]
			check_equal(seat, [0, heir], "driver and authority of " + label)
	for label in orphans:
		check_less(spread(label, heir), 0.6, "gap of " + label)


func test_the_game_goes_on_when_the_host_leaves_at_speed():
	await mesh([1, 4, 6, 9])
	game.car("Car1", 1).livery = "gold"
	await seconds(1.0)
	var changes = heard(game.network(9).host_changed)
	game.leave(1)
	game.car("Car6", 6).livery = "set in between"
	await run_smoothly(4.0, [4, 6, 9])
	check_equal(changes, [[1, 4]], "host_changed")
	check_hosted_by(4, ["Car1", "Parked"])
	check_equal(game.replica("Car9", 6).get_driver(), 9, "a client's seat")
	var liveries = [game.car("Car1", 9).livery, game.car("Car6", 9).livery]
	check_equal(liveries, ["gold", "set in between"], "reliable values")
	game.replica("Parked", 9).request_driver_seat()
	await seconds(1.0)
	check_equal(game.replica("Parked", 6).get_driver(), 9, "a seat from the new host")


func test_the_game_goes_on_when_the_host_and_the_next_die_together():
	await mesh([20, 30, 40, 50])
	game.stall(20, true)
	game.stall(30, true)
	await run_smoothly(2.0, [40, 50])
	game.leave(20)
	await ticks(3)
	game.leave(30)
	await run_smoothly(4.0, [40, 50])
	check_hosted_by(40, ["Car20", "Car30", "Parked"])


func test_the_next_host_becomes_the_server():
	await mesh([1, 2, 3], Game.serve)
	game.leave(1)
	await run_smoothly(4.0, [2, 3], 0.3)
	check_equal(
		game.each(func(id): return game.car("Car3", id).get_multiplayer_authority()),
		[2, 2],
		"authority"
	)
	game.car("Car3", 3).steering = 0.05
	await seconds(1.0)
	check_less(absf(game.car("Car3", 2).steering - 0.05), 0.002, "the driver's steering off by")


func test_a_host_can_hand_over_and_a_latecomer_finds_the_new_one():
	await mesh([1, 2, 3])
	game.network(1).host_peer = 3
	await run_smoothly(3.0, [1, 2, 3])
	check_hosted_by(3, ["Parked"])
	game.leave(1)
	game.join(8)
	game.spawn_on(8, "Parked", 1, Vector2(500, 0))
	await seconds(3.0)
	check_hosted_by(3, ["Parked"])


func test_a_mesh_with_no_peer_1_says_what_to_set():
	for _peer in 2:
		expect_message("host_peer is 1, but no such peer is connected")
	expect_message("host_peer cannot be 0")
	new_game()
	game.link.mesh = true
	await game.gather([5, 7])
	game.spawn("Car", 5, Vector2.ZERO, 10.0)
	await seconds(6.0)
	game.network(7).host_peer = 0
	game.network(7).host_peer = 7
	await seconds(3.0)
	check_equal(
		[game.network(5).host_peer, game.replica("Car", 7).get_driver()], [7, 5], "host and driver"
	)
	check_less(spread("Car", 5), 0.3, "gap")


func test_traffic_outlasts_the_host():
	var trials = Trials.new()
	add_child(trials)
	new_game()
	game.link.mesh = true
	game.prepare = func(peer):
		peer.add_child(trials.traffic())
		peer.add_child(Camera3D.new())
	await game.gather([1, 2, 3])
	game.spawn("Hosts", 1, Vector2(-8, -200), 20.0)
	game.spawn("Clients", 3, Vector2(-14, -100), 20.0)
	await seconds(4.0)
	var traffic = game.peers[3].get_node("Traffic")
	var total = traffic.get_flow(0.0).size()
	var before = Trials.bodies(traffic).map(func(body): return body.name)
	check_greater(before.size(), 1, "physics cars")
	game.leave(1)
	var worst = {step = 0.0, miscounted = 0}
	var seen = {}
	for _tick in 600:
		var last = traffic.get_cars()
		await ticks(1)
		Trials.bodies(traffic).map(func(body): seen[body.name] = true)
		var cars = traffic.get_cars()
		worst.miscounted += int(cars.size() != total)
		for id in cars.keys().filter(func(it): return it in last):
			worst.step = maxf(worst.step, cars[id].origin.distance_to(last[id].origin))
	check_less(worst.step, 0.4, "furthest that a car goes in a tick, m")
	check_equal(worst.miscounted, 0, "ticks with a double or a missing car")
	var after = Trials.bodies(traffic).map(func(body): return body.name)
	check(seen.keys().any(func(it): return it not in before), "further cars must change over")
	check(before.any(func(it): return it not in after), "the old ones must rejoin the flow")


func test_the_next_host_keeps_locks_and_top_speeds():
	await mesh([1, 2, 3])
	game.replica("Parked", 1).seat_locked = true
	game.replica("Car3", 1).expected_top_speed = 200.0
	await seconds(1.0)
	game.leave(1)
	await seconds(1.0)
	var refusals = heard(game.replica("Parked", 3).seat_refused)
	game.replica("Parked", 3).request_driver_seat()
	await seconds(1.0)
	check_equal(refusals, [[VehicleReplica.REFUSED_LOCKED]], "refusals")
	check_equal(game.replica("Car3", 2).expected_top_speed, 200.0, "top speed")


func test_clients_reach_each_other_while_a_host_that_relays_is_dead():
	await mesh([1, 2, 3])
	game.each(func(id): game.network(id).enforce_checks = true)
	await seconds(1.0)
	game.stall(1, true)
	game.car("Car3", 3).brake = 10.0
	await run_smoothly(6.0, [2, 3], 0.5)
	game.leave(1)
	await run_smoothly(3.0, [2, 3])
	check_less(spread("Car3", 3), 0.3, "gap")


func test_a_latecomer_who_names_the_last_host_finds_the_new_one_with_checks_enforced():
	await mesh([10, 20, 30])
	game.each(func(id): game.network(id).enforce_checks = true)
	game.network(10).host_peer = 30
	await seconds(2.0)
	game.join(40)
	await seconds(2.0)
	check_equal(
		[game.network(40).host_peer, game.network(40).get_stats().peers], [30, 1], "host and peers"
	)


func test_a_host_that_cannot_be_had_is_refused():
	expect_message("host_peer cannot become 77 during a game")
	expect_message("host_peer cannot be 2, since only a mesh")
	await mesh([1, 2])
	game.network(1).host_peer = 77
	await run_smoothly(1.0, [1, 2])
	check_hosted_by(1, ["Parked"])
	new_game()
	await game.gather([1, 2])
	game.network(1).host_peer = 2
	check_equal(game.network(1).host_peer, 1, "a server's host_peer")


func test_networks_that_are_part_of_the_level_remember_the_host():
	for has_left in [true, false]:
		new_game()
		game.link.mesh = true
		await game.gather([1, 2, 3, 4])
		game.network(1).host_peer = 3
		await seconds(1.0)
		if has_left:
			game.leave(1)
		for id in game.peers:
			game.renew_network(id)
		game.spawn(
			"Parked", 3, Vector2.ZERO, 0.0, Props.racer, func(it): it.starts_with_driver = false
		)
		await seconds(4.0)
		check_hosted_by(3, ["Parked"])
