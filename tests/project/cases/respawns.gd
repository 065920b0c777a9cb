extends "res://online_case.gd"
## Teleports, pooled nodes, and ground that the authority has not loaded.

const TyreCar = preload("res://support/tyre_car.gd")


class Faller:
	extends CharacterBody3D

	func _init():
		add_child(Props.box_shape(Vector3(1.4, 0.8, 2.0)))

	func _physics_process(delta):
		if not is_on_floor():
			velocity += get_gravity() * delta
		move_and_slide()


## Notes what its casts say whenever its script runs, and when it is told of a teleport.
class Prober:
	extends RigidBody3D

	var casts = [RayCast3D.new(), ShapeCast3D.new()]
	var furthest_hit = 0.0

	func _init():
		gravity_scale = 0.0
		can_sleep = false
		add_child(Props.box_shape(Vector3.ONE))
		casts[1].shape = SphereShape3D.new()
		casts[1].shape.radius = 0.1
		for cast in casts:
			cast.target_position.y = -2.0
			add_child(cast)

	func _physics_process(_delta):
		probe()

	func probe():
		for cast in casts.filter(func(it): return it.is_colliding()):
			var hit = (
				cast.get_collision_point() if cast is RayCast3D else cast.get_collision_point(0)
			)
			furthest_hit = maxf(furthest_hit, hit.distance_to(global_position))


func start(round_trip = 100.0):
	new_game(round_trip)
	await game.gather([1, 2, 3])


static func at(place):
	return Transform3D(Basis(), place)


func test_casts_are_up_to_date_after_a_teleport_by_anyone():
	await start()
	game.spawn("Car", 2, Vector2.ZERO, 0.0, Prober.new)
	await seconds(1.0)
	for id in game.peers:
		game.replica("Car", id).teleported.connect(game.car("Car", id).probe)
	for caller in [1, 2]:
		game.replica("Car", caller).teleport(at(Vector3(20.0 * caller, 0.8, 0.0)))
		await seconds(1.0)
	for id in game.peers:
		check_less(absf(game.car("Car", id).position.x - 40.0), 0.05, "distance from the place")
		check_less(absf(game.car("Car", id).furthest_hit - 0.8), 0.1, "error of the furthest hit")


func test_a_teleport_in_the_middle_of_a_tick_is_told_before_the_script_runs():
	await start()
	game.spawn("Car", 2, Vector2.ZERO, 0.0, TyreCar.new)
	var car = game.car("Car", 2)
	game.replica("Car", 2).teleported.connect(car.reset_tyres)
	await seconds(2.0)
	var jumps = emissions(game.replica("Car", 2).teleported)
	# The stage's tick comes after the network's, and before the car's.
	await game.ticked
	game.replica("Car", 2).teleport(car.transform.translated(Vector3.RIGHT * 40.0))
	await seconds(0.2)
	check_less(car.linear_velocity.length(), 0.2, "speed")
	check_equal(jumps.size(), 1, "signals")


func test_a_load_comes_back_as_it_was_attached():
	for caller in [1, 2]:
		await start()
		game.spawn("Truck", 2)
		for id in game.peers:
			game.spawn_on(id, "Load", 2, Vector2(0.0, -5.0))
			game.replica("Load", id).free()
			var hitch = PinJoint3D.new()
			hitch.position.z = -2.5
			hitch.node_a = game.car("Truck", id).get_path()
			hitch.node_b = game.car("Load", id).get_path()
			game.car("Truck", id).add_child(hitch)
			game.replica("Truck", id).attached_bodies.append(game.car("Load", id))
		await seconds(1.5)
		game.car("Truck", 2).rotation.z = PI
		await seconds(2.0)
		game.replica("Truck", caller).teleport(at(Vector3(30.0, 0.8, 0.0)))
		await seconds(2.0)
		for id in game.peers:
			check_greater(game.car("Load", id).basis.y.y, 0.99, "the load's up")
			var place = game.car("Truck", id).to_local(game.car("Load", id).position)
			check_less(place.distance_to(Vector3.FORWARD * 5.0), 0.1, "distance from its place")


func test_a_node_from_a_pool_is_never_drawn_at_its_old_place():
	for authorities in [[1, 1], [2, 2], [2, 3], [1, 2]]:
		await start()
		game.spawn("Car", authorities[0])
		await seconds(2.0)
		var cars = game.each(func(id): return game.car("Car", id))
		var are_drawn = cars.map(add_mesh)
		var jumps = game.each(func(id): return emissions(game.replica("Car", id).teleported))
		for car in cars:
			car.get_parent().remove_child(car)
		await seconds(0.5)
		var stale = 0
		for tick in 90:
			for id in game.peers.keys().filter(func(it): return tick == 4 * (it - 1)):
				cars[id - 1].set_multiplayer_authority(authorities[1])
				if id in [1, authorities[1]]:
					cars[id - 1].position.x = 40.0
				game.peers[id].add_child(cars[id - 1])
			await get_tree().process_frame
			for index in 3:
				var is_old = cars[index].is_inside_tree() and cars[index].position.x < 39.0
				stale += int(is_old and are_drawn[index].call())
		check_equal(stale, 0, "frames at the old place for %s" % [authorities])
		for index in 3:
			check(are_drawn[index].call() and is_shown(cars[index]), "it stays hidden")
			check_less(absf(cars[index].position.x - 40.0), 0.1, "distance from the new place")
		check_equal(
			jumps[0 if authorities[1] == 3 else 2].size() > 0, true, "teleported on a replica"
		)
		check_equal(game.violations, [], "violations")


func test_a_parked_car_that_only_one_peer_has_pooled_appears_again():
	await start()
	game.spawn("Car", 2)
	await seconds(2.0)
	var car = game.car("Car", 3)
	game.peers[3].remove_child(car)
	await seconds(0.5)
	game.peers[3].add_child(car)
	await seconds(1.7)
	check(is_shown(car), "it stays hidden")


func add_island(id):
	game.peers[id].add_child(Props.block(Vector3(200, 1, 200), at(Vector3(9000.0, -0.5, 0.0))))


## Peer 1 lacks the ground for 3 s after `send` has given it the car there.
func check_waits_for_ground(send, least_speed = 0.0):
	new_game()
	game.prepare = func(peer): peer.network.hover_time = 1000.0
	await game.gather([1, 2])
	add_island(2)
	await send.call()
	await seconds(3.0)
	for id in game.peers:
		check_greater(game.car("Car", id).position.y, 0.5, "height with no ground")
	add_island(1)
	await seconds(2.0)
	for id in game.peers:
		check_less(absf(game.car("Car", id).position.y - 0.75), 0.1, "distance from the ground")
	check_greater(game.car("Car", 1).linear_velocity.z, least_speed - 0.2, "speed afterwards")


func test_a_car_that_is_spawned_with_no_ground_waits_with_its_trailer():
	await check_waits_for_ground(
		func():
			game.spawn("Car", 1, Vector2(9000.0, 0.0))
			for id in game.peers:
				game.hitch_trailer("Car", id)
	)
	check_greater(game.car("Trailer", 1).position.y, 0.45, "the trailer's height")


func test_one_that_is_teleported_there_waits():
	await check_waits_for_ground(
		func():
			game.spawn("Car", 1)
			await seconds(1.0)
			game.replica("Car", 1).teleport(at(Vector3(9000.0, 2.0, 0.0)))
	)


func test_one_that_is_handed_over_as_it_rolls_waits_and_then_rolls_on():
	var send = func():
		game.spawn("Car", 2, Vector2(9000.0, -50.0), 15.0)
		await seconds(1.0)
		game.replica("Car", 1).assign_authority(1)
	await check_waits_for_ground(send, 8.0)


func test_ground_that_comes_soon_is_not_missed_and_no_other_peer_sees_a_fall():
	for delay in [0.1, 0.3, 0.4, 0.6, 1.2]:
		new_game()
		await game.gather([1, 2])
		game.spawn("Car", 1, Vector2(9000.0, 0.0))
		var lowest = INF
		for tick in 150:
			if tick == roundi(delay * 60.0):
				game.peers.keys().map(add_island)
			await ticks(1)
			lowest = minf(lowest, game.car("Car", 2).position.y if tick > 10 else INF)
		check_less(absf(game.car("Car", 1).position.y - 0.75), 0.1, "distance from the ground")
		check_greater(lowest, 0.5, "the replica's lowest height")


func test_a_float_that_only_a_script_holds_up_does_not_wait():
	new_game()
	await game.gather([1, 2])
	game.spawn("Buoy", 1, Vector2(9000.0, 0.0), 3.0, Props.crate.bind(Vector3.ONE, 10.0))
	var buoy = game.car("Buoy", 1)
	for _tick in 180:
		if buoy.position.y < -0.5:
			buoy.apply_central_force(
				Vector3.UP * (-200.0 * buoy.position.y - 60.0 * buoy.linear_velocity.y)
			)
		await ticks(1)
	check_greater(buoy.position.z, 7.0, "its way")
	check_less(absf(buoy.position.y + 0.5), 0.3, "distance from the water")


func test_a_kart_waits_too_but_falls_off_an_edge():
	for way in ["spawned", "teleported", "handed over"]:
		new_game()
		game.prepare = func(peer): peer.network.hover_time = 1000.0
		await game.gather([1, 2])
		add_island(2)
		var spot = Vector2(0.0 if way == "teleported" else 9000.0, 90.0)
		game.spawn("Car", 2 if way == "handed over" else 1, spot, 0.0, Faller.new)
		await seconds(1.0)
		if way == "teleported":
			game.replica("Car", 1).teleport(at(Vector3(9000.0, 1.0, 90.0)))
		game.replica("Car", 1).assign_authority(1)
		await seconds(3.0)
		add_island(1)
		await seconds(1.0)
		for id in game.peers:
			check_less(absf(game.car("Car", id).position.y), 0.5, "height once %s" % way)
		game.car("Car", 1).position.z += 20.0
		await seconds(2.0)
		check_less(game.car("Car", 1).position.y, -5.0, "height beyond the edge")


func test_one_that_drives_off_the_world_or_is_dropped_onto_rails_falls():
	new_game()
	await game.gather([1])
	add_island(1)
	for side in [-1.0, 1.0]:
		var place = at(Vector3(8000.0 + side * 0.83, -0.5, 0.0))
		game.peers[1].add_child(Props.block(Vector3(0.3, 1.0, 20.0), place))
	game.spawn("Leaver", 1, Vector2(9000.0, 90.0), 15.0)
	game.spawn("Dropped", 1, Vector2(8000.0, 0.0))
	game.car("Dropped", 1).position.y = 2.0
	await seconds(3.0)
	check_less(game.car("Leaver", 1).position.y, -10.0, "height beyond the edge")
	check_less(absf(game.car("Dropped", 1).position.y - 0.75), 0.1, "distance from the rails")
