extends "res://kit_case.gd"

const Painted = preload("res://support/painted_car.gd")
const RayCar = preload("res://support/ray_car.gd")


func level(peer, authorities):
	var root = Node3D.new()
	root.name = "Level"
	root.add_child(Props.ground())
	for index in authorities.size():
		var car = Painted.new_car()
		car.name = "Car%d" % index
		car.transform = Props.standing(Vector2(index * 10, 0), 0.0)
		car.set_multiplayer_authority(authorities[index])
		root.add_child(car)
	peer.add_child(root)
	return root


func stage_with(ids):
	var stage = Stage.new()
	add_child(stage)
	for id in ids:
		stage.add_peer(id)
	return stage


func test_a_client_driven_car_spawns_500_m_out():
	var stage = stage_with([1, 2, 3])
	await seconds(1.0)
	var cars = [1, 2, 3].map(func(id): return level(stage.peers[id], [2]).get_node("Car0"))
	cars[1].position.x = 500.0
	for _tick in 60:
		await ticks(1)
		check(
			cars.all(func(car): return not is_shown(car) or car.position.x > 499.0),
			"seen at the origin"
		)
	check(cars.all(func(car): return car.visible), "all must be shown")


func test_a_peer_loads_the_level_2_s_late_and_gets_everything():
	var stage = stage_with([1, 2])
	var levels = [1, 2].map(func(id): return level(stage.peers[id], [1, 2, 2]))
	levels[1].get_node("Car1").livery = {"stripes": [Color.RED, Color.BLUE]}
	levels[1].get_node("Car1").gear = 3
	levels[1].get_node("Car1").position.z = 40.0
	levels[1].get_node("Car2").engine_force = 500.0
	await seconds(5.0)
	var late = stage.add_peer(3)
	await seconds(2.0)
	levels[0].get_node("Car2").free()
	var loaded = level(late, [1, 1])
	await seconds(0.2)
	levels[1].get_node("Car2").free()
	var car = loaded.get_node("Car1")
	check_equal([car.get_node("Replica").get_driver(), car.gear], [2, 3], "driver and gear")
	check_equal(car.livery, {"stripes": [Color.RED, Color.BLUE]}, "livery")
	check_less(
		car.position.distance_to(levels[1].get_node("Car1").position), 0.02, "gap of a parked car"
	)
	await seconds(1.0)


## A ray-cast car, since the engine bends a VehicleBody3D's wheels when it enters the tree again.
func test_a_car_is_reparented_at_different_times():
	var slalom = RayCar.slalom(VehicleReplica.AUTOMATIC)
	slalom.actors[0].authority = 2
	var run = prepare(slalom)
	run.spectators.assign([3])
	await run.start()
	for peer in [3, 2, 1]:
		await seconds(0.7)
		var garage = Node3D.new()
		run.stage.peers[peer].add_child(garage)
		run.body(0, peer).reparent(garage)
	await seconds(2.0)
	for peer in [1, 3]:
		check_less(following(run, 1.0, INF, peer).gap(), 0.1, "mean gap")
		check_less(gap(run, 0, 2, peer), 0.1, "gap at the end")


func test_a_race_restart_a_reload_and_the_host_quitting():
	var stage = stage_with([1, 2, 3])
	var violations = heard(stage.peers[1].network.violation)
	var levels = [1, 2, 3].map(func(id): return level(stage.peers[id], [1, 2, 3]))
	for index in 3:
		levels[index].get_node("Car%d" % index).engine_force = 2500.0
	await seconds(8.0)
	for index in 3:
		levels[0].get_node("Car%d/Replica" % index).teleport(
			Props.standing(Vector2(index * 4, -200), 0.0)
		)
		for root in levels:
			root.get_node("Car%d" % index).freeze = true
	await seconds(4.0)
	for root in levels:
		for index in 3:
			var place = root.get_node("Car%d" % index).position
			check_less(
				Vector2(place.x - index * 4, place.z + 200).length(), 0.05, "distance from the grid"
			)
	for index in 3:
		levels[index].free()
		levels[index] = level(stage.peers[index + 1], [3, 1, 2])
		await seconds(0.2)
	await seconds(2.0)
	for root in levels:
		check_equal(root.get_node("Car0/Replica").get_driver(), 3, "driver after the reload")
		check(
			root.get_node("Car0").visible and root.get_node("Car0").position.length() < 1.0,
			"its place"
		)
	stage.peers[1].api.multiplayer_peer.close()
	await seconds(1.0)
	var driven = range(3).map(
		func(index): return levels[2].get_node("Car%d/Replica" % index).is_driven_here()
	)
	check_equal(
		[driven, violations], [[true, false, false], []], "own car after the host quits, violations"
	)


func test_a_passenger_from_a_spawner_stays_in_the_seat_at_30_m_s():
	var drive = Drives.steered(30.0, func(time): return 0.02 * cos(time * 2.0))
	drive.actors[0].authority = 2
	var run = prepare(drive)
	run.spectators.assign([3])
	await run.start()
	var spawners = {}
	for id in [1, 2, 3]:
		spawners[id] = MultiplayerSpawner.new()
		spawners[id].name = "Spawner"
		spawners[id].spawn_path = ^".."
		spawners[id].spawn_function = func(_data):
			var person = CharacterBody3D.new()
			person.name = "Person"
			person.position = run.body(0, id).position + Vector3.UP * 5.0
			person.add_child(Props.box_shape(Vector3(0.5, 1.2, 0.5)))
			Replication.new().equip(person, "pedestrian")
			person.set_multiplayer_authority(3)
			return person
		run.stage.peers[id].add_child(spawners[id])
	await seconds(1.0)
	spawners[1].spawn(0)
	await seconds(0.5)
	var seat = Vector3(0.4, 0.3, 0.2)
	var own = run.stage.peers[3].get_node("Person")
	own.global_position = run.body(0, 3).global_transform * seat
	own.get_node("Replica").carrier = run.replica(0, 3)
	await seconds(1.0)
	var worst = 0.0
	for _tick in 240:
		await get_tree().process_frame
		for id in [1, 2, 3]:
			var place = run.stage.peers[id].get_node("Person").global_position
			worst = maxf(worst, place.distance_to(run.body(0, id).global_transform * seat))
	check_less(worst, 0.01, "largest distance from the seat")
	check_equal(run.stage.peers[1].get_node("Person/Replica").carrier, run.replica(0, 1), "carrier")
	check_less(following(run, 2.0, INF, 3).gap(), 0.15, "the car's gap")
	own.global_position.x += 3.0
	own.get_node("Replica").carrier = null
	await seconds(1.0)
	check_less(
		run.stage.peers[2].get_node("Person").position.distance_to(own.position),
		0.02,
		"gap once out"
	)


## Peer 3's person in peer 2's parked car, which is 200 m from the origin.
func seated_passenger():
	var drive = Scenario.new()
	drive.add_actor().authority = 2
	drive.actors[0].start.origin.x = 200.0
	var rider = drive.add_actor()
	rider.authority = 3
	rider.preset = "pedestrian"
	rider.start.origin = Vector3(200, 4, 0)
	rider.build = func():
		var person = CharacterBody3D.new()
		person.add_child(Props.box_shape(Vector3(0.5, 1.2, 0.5)))
		return person
	var run = prepare(drive)
	await run.start()
	await seconds(1.5)
	run.replica(1).carrier = run.replica(0, 3)
	run.body(1).position.y = 1.0
	await seconds(1.0)
	return run


func check_passenger_at(run, place, label):
	await seconds(1.5)
	for peer in [1, 2, 3]:
		var person = run.body(1, peer)
		check(
			person.visible and person.position.distance_to(place) < 0.1,
			"%s: %s" % [label, person.position]
		)


func test_a_passenger_changes_hands_gets_out_is_teleported_and_loses_its_carrier():
	var run = await seated_passenger()
	run.replica(1, 1).assign_authority(2)
	await check_passenger_at(run, Vector3(200, 1, 0), "after a transfer")
	run = await seated_passenger()
	run.replica(1).carrier = null
	run.body(1).position.x += 3.0
	await check_passenger_at(run, Vector3(203, 1, 0), "after getting out")
	check_less(absf(run.body(0).position.x - 200.0), 0.02, "how far that kicks the car")
	run = await seated_passenger()
	run.replica(1, 1).teleport(Transform3D(Basis(), Vector3(-500, 1, 0)))
	await check_passenger_at(run, Vector3(-500, 1, 0), "after the host's teleport")
	run = await seated_passenger()
	run.stage.peers[1].network.teleport_validator = func(_peer, _replica, to):
		return to.origin.x < 0.0
	run.replica(1).teleport(Transform3D(Basis(), Vector3(-300, 1, 0)))
	await check_passenger_at(run, Vector3(-300, 1, 0), "after its own")
	run = await seated_passenger()
	for peer in [1, 2, 3]:
		run.body(0, peer).free()
	await check_passenger_at(run, Vector3(200, 1, 0), "after the car is freed")
	check_equal(run.replica(1).carrier, null, "carrier")


func test_a_trailer_goes_along_in_a_teleport_before_the_first_tick():
	var peer = stage_with([1]).peers[1]
	var car = Painted.new_car()
	var trailer = Props.crate(Vector3.ONE, 100.0)
	trailer.position.z = -4.0
	car.get_node("Replica").attached_bodies = [trailer]
	peer.add_child(trailer)
	peer.add_child(car)
	car.get_node("Replica").teleport(Transform3D(Basis(), Vector3(100, 0, 0)))
	await ticks(3)
	check_less(trailer.position.distance_to(Vector3(100, 0, -4)), 0.1, "distance from its place")


## The widest that the hitch opens on any peer in a slalom, a transfer and a teleport.
func hitch_opening(method):
	var drive = Drives.steered(15.0, func(time): return 0.07 * cos(time * 2.0))
	drive.actors[0].authority = 2
	var run = prepare(drive, method)
	run.spectators.assign([3])
	await run.start()
	var trailers = {}
	for id in run.peer_ids():
		var trailer = Props.vehicle(Vector3(1.6, 0.9, 2.4), 400.0)
		trailer.transform = run.body(0, id).transform.translated_local(Vector3.FORWARD * 4.5)
		trailer.linear_velocity = run.body(0, id).linear_velocity
		for wheel in trailer.get_children().slice(1, 3):
			wheel.wheel_friction_slip = 0.0
		run.stage.peers[id].add_child(trailer)
		var hitch = PinJoint3D.new()
		hitch.position = run.body(0, id).transform * (Vector3.FORWARD * 2.5)
		run.stage.peers[id].add_child(hitch)
		hitch.node_a = run.body(0, id).get_path()
		hitch.node_b = trailer.get_path()
		trailers[id] = trailer
		if method:
			run.replica(0, id).attached_bodies = [trailer]
	var widest = 0.0
	for tick in 600:
		await get_tree().process_frame
		if method and tick == 299:
			check_less(
				trailers[3].position.distance_to(trailers[2].position), 0.25, "the trailer's gap"
			)
			run.replica(0, 1).assign_driver(3)
			run.scenario.actors[0].drive = Callable()
		elif method and tick == 500:
			run.replica(0, 1).teleport(Props.standing(Vector2(100, 0), 2.0))
		for id in trailers.keys().filter(func(peer): return is_shown(trailers[peer])):
			var ball = run.body(0, id).transform * (Vector3.FORWARD * 2.5)
			widest = maxf(widest, ball.distance_to(trailers[id].transform * (Vector3.BACK * 2.0)))
	if method:
		check_equal(trailers[1].get_multiplayer_authority(), 3, "the trailer's authority")
		check_less(
			trailers[1].position.distance_to(trailers[3].position), 0.25, "its gap at the end"
		)
	return widest


func test_a_jointed_trailer_travels_and_changes_hands():
	var offline = await hitch_opening("")
	check_less(await hitch_opening("default"), offline + 0.1, "the hitch's opening")
