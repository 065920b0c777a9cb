extends "res://kit_case.gd"

const Trials = preload("res://support/traffic_trials.gd")

var trials = Trials.new()


func _ready():
	add_child(trials)


## Traffic and a parked player at `place`, with no peer.
func offline(place):
	var node = trials.traffic(false)
	var player = Trials.CAR.instantiate()
	player.add_child(VehicleReplica.new())
	player.position = place
	for child in [VehicleNetwork.new(), Props.ground(), node, player]:
		add_child(child)
	return node


## The car of the host's traffic that is nearest to `place`.
func nearest(run, place):
	var bodies = Trials.bodies(Trials.on(run, 1))
	bodies.sort_custom(
		func(a, b): return a.position.distance_to(place) < b.position.distance_to(place)
	)
	return bodies[0]


func test_distant_cars_cost_nothing_and_a_late_joiner_has_the_same():
	check_less((await trials.late_joiner(30.0)).apart, 0.001, "distance")
	var run = await trials.start([[2, Vector2(-600, 0), 0.0, 0.0]])
	await seconds(5.0)
	check_greater(Trials.drawn(Trials.on(run, 2)), 20, "cars drawn")
	check_equal(Trials.bodies(Trials.on(run, 2)), [], "bodies")
	var sent = run.stage.link.get_bytes_sent(1)
	await seconds(5.0)
	check_less((run.stage.link.get_bytes_sent(1) - sent) / 5.0, 2 * 190, "bytes a second")


func test_change_overs_do_not_show_when_two_players_arrive_under_loss():
	trials.loss = 0.1
	var figures = await trials.passing(14.0)
	check_less(figures.step, 0.1, "largest step")
	check_equal(figures.miscounted, 0, "ticks with a double or a missing car")
	check_greater(figures.changed, 8, "cars that became physical")
	check_greater(figures.rejoined, 4, "cars that rejoined")


func test_every_peer_sees_a_crash_that_is_local_to_its_player():
	for kind in [0, 2]:
		trials.run_seed = kind
		var figures = await trials.crash()
		check_equal([figures.unseen, figures.elsewhere], [0, false], "unseen, and elsewhere")
		check_less(figures.disagreement, 1.0, "disagreement")


func test_cars_queue_behind_a_player_and_are_removed_only_out_of_sight():
	trials.round_trip_ms = 100.0
	var run = await trials.start([[2, Vector2(-600, 0), 0.0, 0.0]], false)
	await seconds(1.0)
	var total = Trials.drawn(Trials.on(run, 3))
	var place = trials.aim(run, 3.0)
	var blows = heard(run.replica(0).collided)
	run.replica(0, 1).teleport(Transform3D(Basis(Vector3.UP, 1.0), place))
	await seconds(18.0)
	var first = nearest(run, place)
	check_equal(blows, [], "blows")
	check_less(first.linear_velocity.length(), 0.5, "the first car's speed")
	check_less(place.z - first.position.z, 9.0, "its distance")
	var waiting = Trials.bodies(Trials.on(run, 3)).filter(func(it): return it.position.z < place.z)
	check_greater(waiting.size(), 1, "cars in the queue")
	run.replica(0, 1).teleport(Props.standing(Vector2(-100, place.z), 0.0))
	await seconds(2.0)
	check_equal(Trials.drawn(Trials.on(run, 3)), total, "cars while in sight")
	check_greater(first.linear_velocity.length(), 3.0, "its speed once the way is free")
	run.replica(0, 1).teleport(Props.standing(Vector2(-600, 0), 0.0))
	await seconds(8.0)
	check_equal(Trials.bodies(Trials.on(run, 3)), [], "bodies once nobody sees")
	check_equal(Trials.drawn(Trials.on(run, 3)), total, "cars in the end")


func test_a_car_brakes_for_scenery_and_follows_a_bend():
	var run = await trials.start([[1, Vector2(30, 280), 0.0, 0.0]], false)
	var wall = Props.block(Vector3(1, 2, 6), Transform3D(Basis(), Vector3(50, 1, 300)))
	run.stage.peers[1].add_child(wall)
	await seconds(25.0)
	var first = nearest(run, wall.position)
	check_less(first.position.distance_to(Vector3(45.4, 0.76, 300)), 1.5, "distance from its stop")


func test_a_car_survives_its_peer_and_a_player_takes_its_seat():
	var run = await trials.start([[2, Vector2(-6, 0), 0.0, 0.0], [3, Vector2(-28, 0), 0.0, 0.0]])
	Trials.on(run, 1).physics_radius = 70.0
	await seconds(4.0)
	var car = nearest(run, Vector3(0, 0, -10))
	check_equal(car.get_multiplayer_authority(), 2, "authority")
	run.stage.peers[2].api.multiplayer_peer.close()
	await seconds(0.7)
	check_greater(car.linear_velocity.length(), 5.0, "speed after its peer has gone")
	var seen = Trials.on(run, 3).get_node(str(car.name))
	seen.get_node("VehicleReplica").request_driver_seat()
	await seconds(1.0)
	seen.steering = -0.05
	seen.engine_force = 3000.0
	await seconds(4.0)
	check_equal(car.get_node("VehicleReplica").get_driver(), 3, "driver")
	check_equal(seen.engine_force, 3000.0, "the driver's throttle")
	check_less(car.position.distance_to(seen.position), 0.3, "gap")
	var late = run.stage.add_peer(4)
	for node in [Props.ground(), trials.traffic(), Camera3D.new()]:
		late.add_child(node)
	await seconds(2.5)
	var found = late.get_node("Traffic/" + car.name)
	check_less(found.position.distance_to(seen.position), 0.5, "gap on a late joiner")


func test_cars_vanish_at_the_end_of_a_lane_beside_a_player():
	var node = offline(Vector3(-15, 1, 270))
	var lane = node.get_child(0)
	lane.curve.closed = false
	lane.curve.point_count = 2
	lane.density = 30.0
	var spawned = heard(node.car_spawned)
	var most = 0
	for _second in 25:
		await seconds(1.0)
		most = maxi(most, Trials.bodies(node).size())
	check_greater(spawned.size(), 6, "cars")
	check_less(most, 5, "most bodies at once")


func test_offline_a_pause_stops_the_traffic_and_a_taken_car_outlives_it():
	var node = offline(Vector3(-8, 1, 0))
	node.sight_radius = 0.0
	await seconds(3.0)
	var before = node.get_cars()
	get_tree().paused = true
	await seconds(3.0)
	get_tree().paused = false
	await ticks(2)
	check_less(Trials.furthest(before, node.get_cars()), 1.0, "way gone in the pause")
	var taken = Trials.bodies(node)[0]
	taken.get_node("VehicleReplica").request_driver_seat()
	await seconds(0.5)
	node.seed += 1
	await seconds(2.0)
	check(is_instance_valid(taken), "the player's car has been freed")


func test_a_games_own_bot_takes_the_place_of_the_built_in_one():
	var run = await trials.start([[2, Vector2(-8, 0), 0.0, 0.0]])
	var asked = {}
	var spawned = heard(Trials.on(run, 3).car_spawned)
	for peer in [1, 2, 3]:
		Trials.on(run, peer).bot = func(body, speed, _turn_rate):
			asked[peer] = maxf(speed, asked.get(peer, 0.0))
			body.brake = 100.0
	await seconds(6.0)
	check_equal(asked.keys(), [2], "peers that run the bot")
	check_greater(asked[2], 8.0, "speed asked for")
	check_less(spawned[0][0].linear_velocity.length(), 0.5, "speed")


func test_cars_that_the_host_simulates_keep_their_height_as_they_change_over():
	var car = Trials.CAR.instantiate()
	car.center_of_mass_mode = RigidBody3D.CENTER_OF_MASS_MODE_CUSTOM
	car.center_of_mass = Vector3.DOWN * 0.3
	trials.car = packed(car)
	trials.is_served = true
	trials.loss = 0.1
	trials.round_trip_ms = 100.0
	check_less((await trials.passing(8.0)).step, 0.1, "largest step")


func test_a_step_function_gets_its_controls_from_the_first_call():
	var run = await trials.start([[2, Vector2(-8, -200), 0.0, 25.0]])
	var counts = {}
	var equip = func(body):
		if body is RigidBody3D:
			var replica = body.get_node("VehicleReplica")
			replica.step_function = func(state, controls, delta):
				counts[controls.size()] = true
				state.transform.origin += state.linear_velocity * delta
				return state
	for peer in [1, 2, 3]:
		Trials.on(run, peer).child_entered_tree.connect(equip)
	await seconds(4.0)
	check_equal(counts.keys(), [3], "numbers of controls")


func test_peers_whose_traffic_differs_get_one_message():
	expect_message("its seed is not the host's")
	expect_message("its lanes are not the host's")
	var run = await trials.start([[2, Vector2(-8, 0), 0.0, 0.0]])
	Trials.on(run, 2).seed = 99
	Trials.on(run, 3).get_child(0).free()
	await seconds(7.0)
	check_equal(Trials.drawn(Trials.on(run, 2)), 0, "cars on a peer that differs")
	var owners = Trials.bodies(Trials.on(run, 1)).map(
		func(it): return it.get_multiplayer_authority()
	)
	check(1 in owners, "the host has not taken the cars back")


func test_it_runs_offline_and_names_a_bad_lane():
	expect_message("its curve is empty")
	expect_message("it has no vehicle_scenes")
	var node = offline(Vector3(-8, 1, 0))
	node.add_child(TrafficLane.new())
	await seconds(3.0)
	var cars = node.get_cars()
	var near = cars.keys().filter(node.get_body)
	check_greater(near.size(), 0, "physics vehicles")
	check_equal(cars[near[0]], node.get_body(near[0]).global_transform, "transform")
	Trials.bodies(node)[0].free()
	await seconds(1.0)
	check_equal(node.get_cars().size(), cars.size() - 1, "cars after the game has freed one")
