extends "res://online_case.gd"
## People among vehicles, and on them.

const Person = preload("res://support/person.gd")
const Pedestrian = preload("res://addons/vehicle_replica/presets/pedestrian.tres")

const DECK_HEIGHT = 5.0


func start(round_trip = 100.0):
	new_game(round_trip)
	await game.gather([1, 2, 3])


func spawn_person(label, authority, place):
	game.spawn(label, authority, Vector2.ZERO, 0.0, Person.new, func(it): it.profile = Pedestrian)
	game.car(label, authority).position = place


static func boat():
	var body = Props.crate(Vector3(8, 1, 20), 20000.0)
	body.gravity_scale = 0.0
	body.lock_rotation = true
	body.axis_lock_linear_y = true
	body.can_sleep = false
	body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	return body


func on_deck(label, id):
	return game.car("Boat", id).to_local(game.car(label, id).position)


func test_a_running_person_does_not_move_a_braked_car():
	for round_trip in [100.0, 250.0]:
		await start(round_trip)
		game.spawn(
			"Car", 1, Vector2.ZERO, 0.0, Props.vehicle, func(it): it.starts_with_driver = false
		)
		game.car("Car", 1).brake = 20.0
		spawn_person("Person", 2, Vector3(0.0, 0.76, -6.0))
		await seconds(2.0)
		var parked = game.car("Car", 1).position
		var crashed = heard(game.replica("Person", 2).collided)
		for pace in [6.0, -3.0, 6.0, -3.0, 6.0]:
			game.car("Person", 2).walk.z = pace
			await seconds(1.2)
		check_less(game.car("Car", 1).position.distance_to(parked), 0.1, "moved")
		check_equal(crashed.size(), 3, "times that the person ran into it")


func test_people_stand_walk_and_jump_on_a_boat_with_a_carrier_or_without():
	for round_trip in [100.0, 250.0]:
		await start(round_trip)
		game.spawn("Boat", 2, Vector2.ZERO, 0.0, boat)
		game.car("Boat", 2).position.y = DECK_HEIGHT
		await seconds(1.5)
		var places = {"Free": Vector3(-2, 1.25, 0), "Carried": Vector3(2, 1.25, 0)}
		for label in places:
			spawn_person(label, 3, places[label] + Vector3.UP * (DECK_HEIGHT + 0.01))
		await seconds(1.0)
		game.replica("Carried", 3).carrier = game.replica("Boat", 3)
		game.car("Boat", 2).constant_force.z = 80000.0
		await seconds(3.0)
		game.car("Boat", 2).constant_force.z = 0.0
		await seconds(1.0)
		for walk in [Vector3.BACK * 1.5, Vector3.ZERO]:
			for label in places:
				game.car(label, 3).walk = walk
			await seconds(2.0)
		for label in places:
			game.car(label, 3).velocity.y = 6.0
		var astray = 0.0
		for _tick in 130:
			await get_tree().process_frame
			for label in places:
				var offs = game.each(
					func(id): return on_deck(label, id) - places[label] - Vector3.BACK * 3.0
				)
				astray = maxf(
					astray, offs.map(func(it): return it.slide(Vector3.UP).length()).max()
				)
		check_less(astray, 0.3, "largest distance from the place on deck in a jump")
		for label in places:
			check(game.car(label, 3).is_on_floor(), "%s is not on the floor" % label)
			for id in [1, 2]:
				check_less(on_deck(label, id).distance_to(on_deck(label, 3)), 0.05, "gap on deck")
				check_less(game.car(label, id).velocity.length(), 0.2, "velocity while standing")
		check_less(
			absf(game.car("Boat", 2).linear_velocity.z - 12.0), 0.1, "error of the boat's speed"
		)
		game.replica("Carried", 3).carrier = null
		check_equal(game.car("Carried", 3).platform_floor_layers, 0xFFFFFFFF, "platform layers")


func test_a_rigid_passenger_on_a_roof_is_not_taken_to_hover():
	for setup in [[1, false], [2, false], [2, true]]:
		await start()
		game.spawn("Boat", 2, Vector2.ZERO, 0.0, boat)
		game.car("Boat", 2).position.y = DECK_HEIGHT
		await seconds(1.0)
		var height = DECK_HEIGHT + 0.5
		game.spawn("Car", setup[0])
		game.spawn("Load", 3, Vector2.ZERO, 0.0, Props.crate.bind(Vector3(0.5, 1.6, 0.5), 70.0))
		for label in ["Car", "Load"]:
			var authority = setup[0] if label == "Car" else 3
			game.car(label, authority).position.y = height + (0.8 if label == "Car" else 2.1)
		await seconds(1.0)
		if setup[1]:
			game.replica("Load", 3).carrier = game.replica("Car", 3)
		await seconds(5.0)
		check_greater(game.car("Load", 3).position.y, height + 1.8, "its height")
		check_equal(game.violations, [], "violations")


func test_a_struck_person_gets_one_verdict():
	for trial in 8:
		await start(100.0 if trial < 4 else 250.0)
		var verdicts = []
		game.network(1).crash_confirmed.connect(func(_a, _b, time, _d, _e): verdicts.append(time))
		spawn_person("Person", 3, Vector3(-2.2 * (trial % 2), 0.76, 0.0))
		game.car("Person", 3).walk.x = 1.4 * (trial % 2)
		game.spawn("Car", 2, Vector2(0.1 * trial, -30.0), 15.0)
		for id in game.peers:
			# On a layer that the car does not see, the person is pushed along.
			game.car("Person", id).collision_layer = 1 if trial % 3 else 2
		var felt = heard(game.replica("Person", 3).collided)
		game.car("Car", 2).engine_force = 1500.0 * float(trial % 4 > 1)
		await seconds(6.0)
		check_equal(verdicts.size(), 1, "verdicts in trial %d: %s" % [trial, verdicts])
		check_greater(felt.size(), 0, "crashes that the person has felt")
