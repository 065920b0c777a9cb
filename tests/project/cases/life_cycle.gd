extends "res://kit_case.gd"


func spawn(peer, spot, authority = 1):
	var car = Props.vehicle()
	car.name = "Vehicle0"
	car.transform = Props.standing(spot, 0.0)
	Replication.new().equip(car)
	peer.add_child(car)
	car.set_multiplayer_authority(authority)
	return car


func is_solid(body):
	var query = PhysicsPointQueryParameters3D.new()
	query.position = body.global_position
	return not body.get_world_3d().direct_space_state.intersect_point(query).is_empty()


func test_a_replica_is_hidden_and_hollow_until_its_first_pose():
	var run = await start_car()
	run.stage.link.black_out(1.0)
	var shown = run.body(0, 2)
	var jumps = emissions(run.replica(0, 2).teleported)
	check(not is_shown(shown), "it must be hidden before the first frame")
	var is_drawn = add_mesh(shown)
	await seconds(0.9)
	check(not is_drawn.call() and not is_solid(shown), "it must still be hidden and hollow")
	check(run.body(0).visible and is_solid(run.body(0)), "the authority must be neither")
	while not is_drawn.call():
		await ticks(1)
	check_less(gap(run), 0.5, "gap as it appears")
	await seconds(1.0)
	check(is_solid(shown), "it must be solid now")
	check_equal(jumps.size(), 1, "teleported signals")


func test_a_reused_id_starts_afresh():
	var run = await start_car(2)
	await seconds(1.0)
	var cars = {}
	for peer in [1, 2, 3]:
		run.body(0, peer).free()
		cars[peer] = spawn(run.stage.peers[peer], Vector2(-200 * peer, 0), 3)
	for _tick in 90:
		await ticks(1)
		for car in cars.values():
			check(not is_shown(car) or car.position.x < -599.0, "shown at %s" % car.position)
	check(cars[1].visible and cars[2].visible, "the new car must be shown")
	check_equal(cars[2].get_multiplayer_authority(), 3, "authority")


func test_a_client_may_make_its_node_anew_while_the_hosts_stays():
	var run = await start_car()
	await seconds(1.0)
	run.body(0, 2).free()
	var car = spawn(run.stage.peers[2], Vector2(-200, 0))
	await seconds(2.0)
	check(car.visible, "it must be shown")
	check_less(car.position.distance_to(run.body(0).position), 0.1, "gap")


func test_a_node_that_only_leaves_the_tree_keeps_its_entry():
	var run = await start_car(2)
	await seconds(1.0)
	var jumps = emissions(run.replica(0, 3).teleported)
	var on_host = run.body(0, 1)
	run.stage.peers[1].remove_child(on_host)
	await seconds(1.0)
	check_less(gap(run, 0, 2, 3), 0.1, "gap between the clients meanwhile")
	run.stage.peers[1].add_child(on_host)
	await seconds(1.0)
	# Godot hangs a wheel that enters the tree anew from where it was drawn, which lifts the body.
	var lift = on_host.position.y - run.body(0, 2).position.y
	check_less(sqrt(gap(run) ** 2 - lift ** 2 + 1e-9), 0.05, "level gap on the host afterwards")
	check_equal(jumps.size(), 0, "jumps on the other client")


func test_the_ledger_sets_the_authority_on_every_peer():
	var run = await start_car(2)
	run.body(0, 3).set_multiplayer_authority(3)
	await seconds(1.0)
	check_equal(run.body(0, 3).get_multiplayer_authority(), 2, "the body's authority")
	check_equal(run.replica(0, 3).get_multiplayer_authority(), 2, "the replica's")
	check_equal(run.body(0, 3).get_node("Shape").get_multiplayer_authority(), 3, "another child's")
	check_less(gap(run, 0, 2, 3), 0.1, "gap")


func test_losing_the_peer_makes_vehicles_local_and_a_new_one_starts_again():
	var run = await start_car()
	await seconds(1.0)
	var client = run.stage.peers[2]
	var shown = run.body(0, 2)
	client.api.multiplayer_peer = null
	await seconds(2.0)
	check(shown.visible and shown.linear_velocity.z > 10.0, "it must roll on")
	check_equal(shown.engine_force, 0.0, "engine force")
	check_greater(gap(run), 1.0, "gap while offline")
	client.api.multiplayer_peer = run.stage.link.create_peer(2)
	await seconds(2.0)
	check_less(gap(run), 0.1, "gap after joining again")


func test_the_host_takes_over_when_the_driver_disconnects():
	var run = await start_car(2)
	await seconds(1.0)
	run.stage.peers[2].api.multiplayer_peer.close()
	await seconds(2.0)
	check_equal(run.body(0, 3).get_multiplayer_authority(), 1, "authority")
	check_equal(run.body(0, 1).engine_force, 0.0, "engine force")
	check_greater(run.body(0, 1).linear_velocity.z, 10.0, "speed")
	check_less(gap(run, 0, 1, 3), 0.1, "gap")


func test_a_frozen_or_paused_authority_is_held():
	for change in [["freeze", true, false], ["process_mode", PROCESS_MODE_DISABLED, 0]]:
		var run = await start_car(2)
		await seconds(1.0)
		run.body(0).set(change[0], change[1])
		await seconds(2.0)
		check_less(gap(run, 0, 2, 3), 0.05, "gap while held by " + change[0])
		run.body(0).set(change[0], change[2])
		await seconds(2.0)
		check_less(gap(run, 0, 2, 3), 0.1, "gap afterwards")
		run.free()


func test_the_host_forwards_while_paused():
	var run = await start_car(2)
	await seconds(1.0)
	run.stage.peers[1].process_mode = PROCESS_MODE_DISABLED
	await seconds(2.0)
	check_less(gap(run, 0, 2, 3), 0.1, "gap between the clients")


func test_offline_nothing_is_sent_and_teleports_work():
	var stage = Stage.new()
	add_child(stage)
	var peer = stage.add_peer(1, false)
	var car = spawn(peer, Vector2.ZERO, 7)
	var jumps = emissions(car.get_node("Replica").teleported)
	await ticks(5)
	car.get_node("Replica").teleport(Transform3D(Basis(), Vector3(50, 9, 0)), Vector3.RIGHT * 6.0)
	await ticks(10)
	check(car.visible, "it must be visible")
	check_less(absf(car.position.x - 51.0), 0.1, "distance from where it should be")
	check_equal(jumps.size(), 1, "teleported signals")
	check_equal(peer.network.get_stats().bytes_sent, 0, "bytes")


func test_the_host_can_place_a_car_as_its_driver_connects():
	var stage = Stage.new()
	add_child(stage)
	var cars = []
	for id in [1, 2]:
		var car = Props.crate(Vector3.ONE, 100.0)
		car.name = "Car"
		car.gravity_scale = 0.0
		car.get_node("Shape").position = Vector3(0, 0.4, 0.6)
		Replication.new().equip(car)
		car.set_multiplayer_authority(2)
		cars.append(car)
		stage.add_peer(id)
	var spot = Transform3D(Basis(Vector3.UP, 1.0), Vector3(120, 1, 0))
	stage.peers[1].add_child(cars[0])
	cars[0].get_node("Replica").teleport(spot)
	await seconds(0.5)
	stage.peers[2].add_child(cars[1])
	await seconds(2.0)
	for car in cars:
		check_less(car.position.distance_to(spot.origin), 0.01, "distance from the spot")


func test_a_replica_beside_its_body_takes_the_bodys_authority():
	var stage = Stage.new()
	add_child(stage)
	var cars = []
	for id in [1, 2]:
		var replica = VehicleReplica.new()
		replica.name = "Replica"
		replica.body = Props.crate(Vector3.ONE, 100.0)
		replica.body.set_multiplayer_authority(2)
		replica.body.position.x = id * 10.0
		cars.append(replica.body)
		stage.add_peer(id).add_child(replica.body)
		stage.peers[id].add_child(replica)
	await seconds(1.0)
	check_equal(stage.peers[1].get_node("Replica").get_multiplayer_authority(), 2, "authority")
	check_less(absf(cars[0].position.x - 20.0), 0.01, "distance from the driver's body")


func test_handlers_may_call_back_and_free_the_vehicle():
	var run = await start_car()
	var shown = run.body(0, 2)
	var replica = run.replica(0, 2)
	var network = run.stage.peers[2].network
	var seen = []
	shown.visibility_changed.connect(func(): seen.append(replica.get_stats().size()))
	replica.teleported.connect(
		func():
			seen.append(network.get_time())
			replica.vehicle_id = "renamed"
			shown.queue_free()
	)
	# After a second with no pose, the replica's `visible` is switched off.
	run.stage.link.black_out(1.2)
	await seconds(3.0)
	check_greater(seen.size(), 1, "calls from handlers")
	check_equal(network.get_stats().vehicles, 0, "vehicles left")


func test_scenes_are_loaded_and_instantiated_in_the_background():
	var paths = ["res://examples/sphere_car/car.tscn", "res://examples/turret/car.tscn"]
	paths.map(ResourceLoader.load_threaded_request)
	while (
		ResourceLoader.THREAD_LOAD_IN_PROGRESS in paths.map(ResourceLoader.load_threaded_get_status)
	):
		OS.delay_msec(1)
	# Godot 4.6 leaks a load's token if it is fetched before its thread has let go (godot#118824).
	OS.delay_msec(100)
	var scenes = paths.map(ResourceLoader.load_threaded_get)
	var thread = Thread.new()
	var build = func():
		var made = [VehicleNetwork.new(), scenes[0].instantiate(), ReplicaGhost.new()]
		made[2].add_child(scenes[0].instantiate())
		return made
	thread.start(build)
	var made = thread.wait_to_finish()
	made.map(add_child)
	await ticks(10)
	check_equal(made[0].get_stats().vehicles, 1, "vehicles")
