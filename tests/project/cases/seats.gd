extends "res://kit_case.gd"


## A parked car with nobody in it, on peers 1 to 3.
func parked():
	var scenario = Scenario.new()
	scenario.add_actor()
	var run = prepare(scenario)
	run.spectators.assign([2, 3])
	run.populated.connect(func(peer): run.replica(0, peer.id).starts_with_driver = false)
	await run.start()
	await seconds(1.0)
	return run


func drivers(run):
	return [1, 2, 3].map(func(peer): return run.replica(0, peer).get_driver())


func authorities(run):
	return [1, 2, 3].map(func(peer): return run.body(0, peer).get_multiplayer_authority())


func slowest(run, peer, from):
	var track = run.track(0, peer)
	return (
		range(track.index_at(from), track.times.size())
		. map(func(at): return track.velocity(at).z)
		. min()
	)


func test_every_peer_hears_of_the_first_driver_and_of_each_change():
	var seen = []
	var moved = []
	var listen = func(replica):
		seen.append(heard(replica.driver_changed))
		moved.append(heard(replica.authority_changed))
	var run = await start_car(2, 15.0, listen)
	check(
		run.replica(0, 2).is_driven_here() and not run.replica(0, 3).is_driven_here(), "who drives"
	)
	await seconds(1.0)
	run.stage.peers[1].network.keep_authority_time = 2.0
	run.scenario.actors[0].drive = Callable()
	run.replica(0, 2).leave_driver_seat()
	await seconds(1.8)
	check_equal([drivers(run), authorities(run)], [[0, 0, 0], [2, 2, 2]], "just out")
	check_equal(run.body(0, 2).engine_force, 0.0, "engine force with nobody in")
	await seconds(0.6)
	check_equal(authorities(run), [1, 1, 1], "after the time is up")
	run.replica(0, 3).request_driver_seat()
	await seconds(0.5)
	for changes in seen:
		check_equal(changes, [[0, 2], [2, 0], [0, 3]], "driver_changed")
	for changes in moved:
		check_equal(changes, [[0, 2], [2, 1], [1, 3]], "authority_changed")


func test_two_peers_ask_for_one_seat_in_the_same_tick():
	var run = await parked()
	var refusals = {}
	for peer in [2, 3]:
		refusals[peer] = heard(run.replica(0, peer).seat_refused)
		run.replica(0, peer).request_driver_seat()
	await seconds(1.0)
	var winner = drivers(run)[0]
	check_equal(
		[drivers(run), authorities(run)], [[winner, winner, winner], drivers(run)], "agreement"
	)
	check_equal(
		[refusals[winner], refusals[5 - winner]], [[], [[VehicleReplica.REFUSED_TAKEN]]], "refusals"
	)


func test_locks_and_avatars():
	var run = await parked()
	var network = run.stage.peers[1].network
	var refusals = heard(run.replica(0, 2).seat_refused)
	var avatar = Node3D.new()
	avatar.position.x = 16.0
	run.stage.peers[1].add_child(avatar)
	for step in [
		func(): run.replica(0, 1).seat_locked = true,
		func():
			run.replica(0, 1).seat_locked = false
			network.set_avatar(3, avatar),
		func(): network.set_avatar(2, avatar),
		func(): avatar.position.x = 14.0,
	]:
		step.call()
		run.replica(0, 2).request_driver_seat()
		await seconds(0.6)
	var reasons = [
		VehicleReplica.REFUSED_LOCKED,
		VehicleReplica.REFUSED_NO_AVATAR,
		VehicleReplica.REFUSED_TOO_FAR
	]
	check_equal(refusals, reasons.map(func(reason): return [reason]), "refusals")
	check_equal(drivers(run), [2, 2, 2], "drivers")


func test_a_player_who_returns_under_the_same_key_gets_the_seat_back():
	var run = await start_car(2, 25.0)
	var network = run.stage.peers[1].network
	network.set_player_key(2, "ada")
	await seconds(2.0)
	run.stage.peers[2].api.multiplayer_peer = null
	await seconds(0.5)
	check_greater(slowest(run, 1, 1.5), 23.0, "the host carries on at")
	check_greater(slowest(run, 3, 1.5), 22.0, "another client sees")
	var refusals = heard(run.replica(0, 3).seat_refused)
	run.replica(0, 3).request_driver_seat()
	await seconds(0.5)
	run.body(0, 2).position = Vector3(-300, 1, 0)
	run.stage.peers[1].api.peer_connected.connect(func(peer): network.set_player_key(peer, "ada"))
	run.stage.peers[2].api.multiplayer_peer = run.stage.link.create_peer(9)
	await seconds(2.0)
	check_less(absf(run.body(0, 2).position.x), 1.0, "distance from the road that the car was on")
	check_equal([refusals, drivers(run)], [[[VehicleReplica.REFUSED_TAKEN]], [9, 9, 9]], "seat")
	check(run.replica(0, 2).is_driven_here(), "the player must drive again")
	check_less(gap(run, 0, 2, 3), 0.15, "gap")


func test_a_transfer_at_30_m_s_makes_no_backward_step():
	for method in ["default", "classic"]:
		var drive = Drives.cruise(30.0)
		drive.actors[0].authority = 2
		var run = prepare(drive, method, 250.0)
		run.spectators.assign([3, 4])
		run.stage.link.reordering = 0.1
		await run.start()
		await seconds(3.0)
		run.scenario.actors[0].drive = Callable()
		var jumps = [1, 2, 3, 4].map(func(peer): return emissions(run.replica(0, peer).teleported))
		run.replica(0, 1).assign_driver(3)
		await seconds(2.0)
		check_equal(jumps, [[], [], [], []], "jumps")
		for peer in [1, 2, 3, 4]:
			check_greater(
				slowest(run, peer, 2.0), 10.0, "slowest step on peer %d, %s" % [peer, method]
			)
		run.free()


func test_a_sleeping_car_is_handed_back_and_forth_and_then_drives():
	for movement in [ReplicaProfile.MOVEMENT_PHYSICS, ReplicaProfile.MOVEMENT_TRANSFORM]:
		var run = await parked()
		for peer in [1, 2, 3]:
			run.replica(0, peer).profile.movement = movement
		await seconds(3.0)
		for turn in 20:
			run.replica(0, 1).assign_authority(1 + turn % 3)
			await seconds([0.05, 0.4, 1.5][turn % 4 % 3])
		await seconds(0.5)
		check_equal([drivers(run), authorities(run)], [[0, 0, 0], [2, 2, 2]], "an AI car on peer 2")
		check_less(run.body(0, 2).position.distance_to(Vector3.UP * 0.72), 0.15, "distance moved")
		run.body(0, 2).sleeping = false
		run.body(0, 2).engine_force = 2000.0
		await seconds(2.0)
		check_greater(run.body(0, 3).position.z, 4.0, "distance driven")
		check_less(gap(run, 0, 2, 3), 0.15, "gap")
		run.free()


func test_only_the_host_assigns_and_only_to_connected_peers():
	expect_message("assign_driver() did nothing: only the host may do that")
	expect_message("assign_authority() did nothing: peer 8 is not connected")
	var run = await parked()
	run.replica(0, 2).assign_driver(2)
	run.replica(0, 1).assign_authority(8)
	await seconds(0.5)
	check_equal([drivers(run), authorities(run)], [[0, 0, 0], [1, 1, 1]], "nothing changes")


func test_seats_work_offline():
	var run = prepare(Drives.cruise(0.0), "")
	await run.start()
	var replica = VehicleReplica.new()
	replica.starts_with_driver = false
	run.body(0).add_child(replica)
	var changes = heard(replica.driver_changed)
	replica.request_driver_seat()
	check(replica.is_driven_here(), "the seat must be ours at once")
	replica.leave_driver_seat()
	await ticks(2)
	check_equal(changes, [[0, 1], [1, 0]], "driver_changed")
