extends "res://online_case.gd"
## A floating origin, which each peer shifts as it likes.

const Trials = preload("res://support/traffic_trials.gd")

var shifts = {1: Vector3.ZERO, 2: Vector3.ZERO, 3: Vector3.ZERO}


func shift(id, by):
	for node in game.peers[id].get_children().filter(func(it): return it is Node3D):
		node.position += by
	game.network(id).shift_origin(by)
	shifts[id] += by


## Where a peer has a car at the host's world time, in the world as it was.
func place(label, id):
	var ahead = game.network(1).get_world_time() - game.network(id).get_world_time()
	var car = game.car(label, id)
	return car.position - shifts[id] + car.linear_velocity * ahead


func test_peers_shift_at_speed_with_no_glitch_and_no_violation():
	await strict_game()
	game.spawn("Driven", 2, Vector2(0, -300), 25.0)
	game.spawn("Served", 3, Vector2(6, -300), 25.0, Props.racer, Game.serve)
	game.spawn("Parked", 2, Vector2(20, 0))
	await seconds(4.0)
	var labels = ["Driven", "Served", "Parked"]
	var jumps = []
	for label in labels:
		jumps += game.each(func(id): return emissions(game.replica(label, id).teleported))
	var worst = 0.0
	for tick in 600:
		if tick % 37 == 0:
			shift(1 + tick % 3, Vector3(700, -40, -900) * (1 if tick % 4 < 2 else -0.6))
		await ticks(1)
		for label in labels:
			for id in [2, 3]:
				worst = maxf(worst, place(label, id).distance_to(place(label, 1)))
	check_less(worst, 0.1, "largest gap")
	check_equal([jumps.max(), game.violations], [[], []], "jumps and violations")


func test_teleports_crashes_validators_and_avatars_are_in_each_peers_own_world():
	expect_message("did nothing. Pass the finite distance")
	await strict_game()
	game.spawn("Car", 2)
	shift(1, Vector3(500, 0, 0))
	shift(2, Vector3(0, 0, -300))
	game.network(3).shift_origin(Vector3.INF)
	await seconds(1.0)
	var asked = []
	game.network(1).teleport_validator = func(_peer, _replica, to):
		asked.append(to.origin.round())
		return true
	var hits = heard(game.replica("Car", 2).collided)
	game.peers[2].add_child(Props.block(Vector3(4, 2, 1), Props.standing(Vector2(100, -290), 0.0)))
	game.replica("Car", 2).teleport(Props.standing(Vector2(100, -300), 0.0), Vector3.BACK * 10.0)
	await seconds(3.0)
	check_equal(asked, [Vector3(600, 1, 0)], "the place that the validator is told")
	check_less(absf(hits[0][1].z + 290.5), 0.5, "the crash's place off by")
	check_less(absf(game.car("Car", 3).position.x - 100.0), 0.5, "another peer's car off by")
	var avatar = Node3D.new()
	game.peers[1].add_child(avatar)
	avatar.position = game.car("Car", 1).position
	game.network(1).set_avatar(3, avatar)
	game.replica("Car", 1).assign_driver(0)
	game.replica("Car", 3).request_driver_seat()
	await seconds(1.0)
	check_equal(game.replica("Car", 1).get_driver(), 3, "driver")


func test_a_recording_is_of_the_world_as_it_was():
	await strict_game()
	game.spawn("Car", 2, Vector2.ZERO, 10.0)
	await seconds(1.0)
	shift(3, Vector3(900, 0, 0))
	await seconds(1.0)
	game.network(3).save_recording("user://origin.vrec")
	var transforms = VehicleRecording.open("user://origin.vrec").get_track("Car/Replica").transforms
	check_greater(transforms.size(), 100, "frames")
	check_less(transforms.map(func(it): return absf(it.origin.x)).max(), 0.1, "off its road by")


func test_traffic_follows():
	var trials = Trials.new()
	add_child(trials)
	new_game()
	await game.gather([1, 2])
	# One peer makes its traffic in a world that it has shifted already.
	shift(2, Vector3(-400, 0, 250))
	for id in [1, 2]:
		var traffic = trials.traffic()
		traffic.position = shifts[id]
		game.peers[id].add_child(traffic)
		game.spawn_on(id, "Car", 2, Vector2(-10 + shifts[id].x, -100 + shifts[id].z), 20.0)
	await seconds(4.0)
	var traffic = game.each(func(id): return game.peers[id].get_node("Traffic"))
	var worst = 0.0
	var most_bodies = 0
	for tick in 600:
		most_bodies = maxi(most_bodies, Trials.bodies(traffic[0]).size())
		if tick % 100 == 0:
			shift(1 + tick / 100 % 2, Vector3(300, 5, -200))
		await ticks(1)
		var cars = traffic.map(func(it): return it.get_cars())
		for id in cars[0]:
			var apart = cars[0][id].origin - shifts[1] - cars[1][id].origin + shifts[2]
			worst = maxf(worst, apart.length())
	check_greater(most_bodies, 0, "physics cars")
	check_less(worst, 0.5, "largest distance between the peers' cars")
