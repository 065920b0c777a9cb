extends "res://kit_case.gd"


func kinds(violations):
	var all = {}
	for violation in violations:
		all[violation[2]] = true
	return all.keys()


func watch(run):
	return heard(run.stage.peers[1].network.violation)


func test_speeding_is_only_reported_by_default():
	expect_message(
		"as peer 2 reports it, it goes too fast. If that is honest, raise expected_top_speed"
	)
	var run = await start_car(2, 30.0)
	var violations = watch(run)
	run.replica(0, 1).expected_top_speed = 19.0
	await seconds(4.0)
	check_equal(violations, [], "violations at 1.58 times the top speed")
	run.replica(0, 1).expected_top_speed = 18.0
	await seconds(4.0)
	check_equal(violations[0], [2, run.replica(0, 1), VehicleNetwork.VIOLATION_SPEED], "violation")
	check_less(gap(run, 0, 2, 3), 0.15, "gap")


func test_a_clients_teleport_is_no_way_around_the_checks():
	expect_message("it has jumped too far")
	expect_message("has made a teleport that the teleport_validator refused")
	var run = await start_car(2, 5.0)
	var network = run.stage.peers[1].network
	var violations = watch(run)
	network.enforce_checks = true
	await seconds(2.0)
	run.replica(0).teleport(Props.standing(Vector2(200, 0), 0.0))
	await seconds(2.0)
	network.teleport_validator = func(_peer, _replica, to): return to.origin.x < -100.0
	run.replica(0).teleport(Props.standing(Vector2(20, 0), 0.0))
	await seconds(2.0)
	check_equal(
		kinds(violations),
		[VehicleNetwork.VIOLATION_JUMP, VehicleNetwork.VIOLATION_TELEPORT],
		"kinds"
	)
	check_less(absf(run.body(0).position.x), 0.1, "the cheat's distance from its road")
	check_less(
		run.track(0, 3).poses.slice(60).map(func(pose): return pose.origin.x).max(), 0.1, "as seen"
	)
	violations.clear()
	run.replica(0).teleport(Props.standing(Vector2(-300, 0), 0.0))
	await seconds(2.0)
	check_equal(violations, [], "violations of an allowed respawn")
	check_less(run.body(0, 3).position.x, -299.0, "where the others see it")


func test_hovering_is_reported_unless_the_vehicle_can_fly():
	expect_message("it hovers. If that is honest, switch on can_fly")
	var run = await start_car(2, 5.0)
	var violations = watch(run)
	run.replica(0, 1).profile.can_fly = true
	run.scenario.actors[0].drive = func(car, _time): car.linear_velocity.y = 15.0 - car.position.y
	await seconds(8.0)
	run.replica(0, 1).profile.can_fly = false
	await seconds(2.8)
	check_equal(violations, [], "violations so far")
	await seconds(2.0)
	check_equal(kinds(violations), [VehicleNetwork.VIOLATION_HOVER], "kinds")


func test_a_long_jump_and_being_thrown_are_honest():
	var run = await start_car(2, 30.0)
	var violations = watch(run)
	await seconds(1.0)
	run.body(0).linear_velocity.y = 45.0
	await seconds(10.0)
	check_greater(run.track(0).poses.map(func(pose): return pose.origin.y).max(), 60.0, "height")
	check_equal(violations, [], "violations of a jump")
	run = prepare(Crashes.scenario("truck_into_car", "relayed"))
	await run.start()
	violations = watch(run)
	run.replica(1, 1).expected_top_speed = 6.0
	await seconds(9.0)
	var track = run.track(1)
	check_greater(
		track.velocity(track.index_at(4.2)).length(), 6.0 * 1.6, "speed a second after the crash"
	)
	check_equal(violations, [], "violations of a crash")


func test_a_burst_after_the_host_stalls_is_honest():
	var drive = Drives.cruise(30.0)
	drive.actors[0].authority = 2
	var run = Run.new(drive, Replication.new())
	run.stage.interleaved = true
	add_child(run)
	await run.start()
	var violations = watch(run)
	run.replica(0, 1).expected_top_speed = 30.0
	for stall in [1.0, 5.0]:
		await run.stage.run_for(4.0)
		run.stage.peers[1].next_tick += stall
		await run.stage.run_for(stall + 3.0)
	check_equal(violations, [], "violations")
	check_less(following(run, run.track(0, 1).times[-1] - 0.5, INF, 1).gap(), 0.25, "gap")


func test_a_hijack_is_dropped_and_reported():
	expect_message("as peer 3 reports it, it is not that peer's to move")
	var run = await start_car(2)
	var violations = watch(run)
	await seconds(1.0)
	var entry = PackedByteArray([WIRE_VERSION, 3, 0, 0, 6, 6, 1])
	run.stage.peers[3].network.rpc_id(1, "_receive_message", entry)
	await seconds(1.0)
	check_equal(violations, [[3, run.replica(0, 1), VehicleNetwork.VIOLATION_HIJACK]], "violations")
	check_equal(run.replica(0, 1).get_driver(), 2, "driver")


func test_the_validator_is_told_the_very_place_of_a_respawn_whose_first_snapshots_are_lost():
	var run = await start_car(2, 30.0)
	var violations = watch(run)
	var asked = []
	run.stage.peers[1].network.teleport_validator = func(_peer, _replica, to):
		asked.append(to.origin.round())
		return true
	await seconds(2.0)
	run.stage.link.black_out(1.0)
	for _again in 16:
		run.replica(0).teleport(Props.standing(Vector2(500, 0), 0.0), Vector3.BACK * 30.0)
	await seconds(2.0)
	check_equal([asked, violations], [[Vector3(500, 1, 0)], []], "places asked for, and violations")


func test_a_car_that_is_teleported_in_every_tick_is_seen_to_move():
	for caller in [1, 2]:
		var run = await start_car(2, 0.0)
		await seconds(1.0)
		for tick in 200:
			run.replica(0, caller).teleport(Props.standing(Vector2(tick * 0.5, 0), 0.0))
			await ticks(1)
		check_greater(run.body(0, 3).position.x, 90.0, "where another client sees it")
		run.free()
