extends "res://online_case.gd"
## What a client honestly does while the host's teleport is on its way to it.

const ENGINES = ["jolt"]
const DEADLINE = 240.0
const SPOT = Vector2(400.0, 0.0)
## Ticks from the host's teleport to the client's act, which is before it hears of that.
const WAITS = [-6, 0, 6]


func start(authority = 2):
	new_game(250.0)
	game.prepare = func(peer):
		peer.network.enforce_checks = true
		peer.network.teleport_validator = func(_peer, _replica, _to): return true
	await game.gather([1, 2, 3])
	game.spawn("Car", authority, Vector2.ZERO, 0.0)
	await seconds(2.0)


func teleport(label = "Car"):
	game.replica(label, 1).teleport(Props.standing(SPOT, 0.0))


## Runs `act` that many ticks after the teleport, or before it. The line may stall meanwhile.
func cross(act, wait, outage = 0.0, label = "Car"):
	if outage > 0.0:
		game.link.black_out(outage)
	var steps = [teleport.bind(label), act]
	if wait < 0:
		steps.reverse()
	steps[0].call()
	await ticks(absi(wait))
	steps[1].call()
	await seconds(outage + 3.0)


func check_arrived(case, label = "Car"):
	for id in game.peers:
		var place = game.car(label, id).position
		check_less(Vector2(place.x, place.z).distance_to(SPOT), 0.5, "%s: off on %d" % [case, id])
	check_equal(game.violations, [], "%s: violations" % case)


func test_its_own_teleport():
	var reset = func(): game.replica("Car", 2).teleport(Props.standing(Vector2(1.0, 0.0), 0.0))
	for outage in [0.0, 2.0]:
		for wait in WAITS:
			await start()
			await cross(reset, wait, outage)
			check_arrived("after %d ticks and %d s" % [wait, outage])


func test_its_own_teleport_in_every_tick_until_it_has_jumped():
	await start()
	game.network(1).teleport_validator = Callable()
	teleport()
	for _frame in 60:
		await get_tree().process_frame
		if game.car("Car", 2).position.x < 100.0:
			game.replica("Car", 2).teleport(Props.standing(Vector2.ZERO, 0.0))
	await seconds(2.0)
	check_arrived("held in place")


func test_making_its_node_anew():
	var remake = func():
		game.car("Car", 2).free()
		game.spawn_on(2, "Car", 2, Vector2.ZERO)
	for outage in [0.0, 2.0]:
		for wait in WAITS:
			await start()
			await cross(remake, wait, outage)
			check_arrived("after %d ticks and %d s" % [wait, outage])


func test_getting_in():
	var get_in = func(): game.replica("Car", 3).request_driver_seat()
	for authority in [1, 2]:
		for outage in [0.0, 2.0]:
			for wait in [-8, -7, 0]:
				await start(authority)
				game.replica("Car", 1).assign_driver(0)
				await seconds(0.5)
				await cross(get_in, wait, outage)
				check_arrived("from %d after %d ticks and %d s" % [authority, wait, outage])
				check_equal(game.replica("Car", 2).get_driver(), 3, "driver")


func test_being_seated_in_the_same_frame():
	for authority in [1, 2]:
		await start(authority)
		await cross(func(): game.replica("Car", 1).assign_driver(3), 0)
		check_arrived("from %d" % authority)


func test_kicking_a_ball():
	var as_prop = func(replica): replica.authority_mode = VehicleReplica.TOUCH
	var kick = func(): game.replica("Ball", 2).apply_impulse(Vector3.RIGHT * 100.0)
	for wait in WAITS:
		await start()
		game.spawn("Ball", 1, Vector2(2.5, 0.0), 0.0, Props.ball.bind(0.75, 30.0), as_prop)
		await seconds(4.0)
		await cross(kick, wait, 0.0, "Ball")
		check_arrived("after %d ticks" % wait, "Ball")


func test_driving_on_through_a_whole_round_of_epochs_on_a_stalled_line():
	for count in [15, 16, 17, 32]:
		await start()
		game.network(1).enforce_checks = false
		game.car("Car", 2).engine_force = 500.0
		await seconds(0.5)
		game.link.black_out(2.0)
		for _teleport in count:
			teleport()
		await seconds(4.0)
		check_equal(game.violations, [], "violations after %d teleports" % count)


func test_getting_in_or_out_as_a_passenger():
	for is_aboard in [false, true]:
		for wait in WAITS:
			await start()
			var person = Props.crate.bind(Vector3.ONE, 80.0)
			game.spawn("Rider", 3, Vector2(3.0, 0.0), 0.0, person)
			await seconds(1.0)
			var seats = [null, game.replica("Car", 3)]
			game.replica("Rider", 3).carrier = seats[int(is_aboard)]
			await seconds(1.0)
			await cross(func(): game.replica("Rider", 3).carrier = seats[int(not is_aboard)], wait)
			check_equal(game.violations, [], "violations, aboard %s after %d" % [is_aboard, wait])
