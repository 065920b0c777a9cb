extends "res://kit_case.gd"


func tree_at(spot):
	return Props.block(Vector3(0.5, 6, 0.5), Transform3D(Basis(), Vector3(spot.x, 3, spot.y)))


## A car that brakes to a stop. Only the replica's world has a wall, `short_by` before that place.
func stopping_behind_a_wall(short_by):
	var drive = Drives.cruise(3.0)
	drive.actors[0].drive = func(car, _time): car.brake = 10.0 if car.position.z > 4.0 else 0.0
	drive.duration = 5.0
	var reference = await play(drive, "")
	var end = reference.body(0).position.z + Props.CAR_SIZE.z / 2.0
	var run = prepare(drive)
	await run.start()
	var place = Transform3D(Basis(), Vector3(0, 1, end - short_by + 0.1))
	run.stage.peers[2].add_child(Props.block(Vector3(10, 2, 0.2), place))
	await seconds(1.0)
	return run


func test_a_replica_caught_near_its_place_rests_without_jitter():
	var run = await stopping_behind_a_wall(0.6)
	var jumps = emissions(run.replica(0, 2).teleported)
	await seconds(8.0)
	check_less(
		top_speed(run.track(0, 2), 5.0), top_speed(run.track(0), 5.0) + 0.01, "speed at rest"
	)
	check_less(absf(gap(run) - 0.6), 0.1, "distance from the wall")
	check_equal(jumps.size(), 0, "jumps")


func test_a_replica_is_past_a_tree_sooner_the_faster_it_goes():
	var waits = []
	for speed in [2.0, 25.0]:
		var run = prepare(Drives.cruise(speed))
		await run.start()
		var tree = tree_at(Vector2(0, speed * 2.0 + 2.35))
		run.stage.peers[2].add_child(tree)
		await seconds(1.0)
		# The real car passes beside its tree. This one is in its line, so it must go.
		run.replica(0, 2).teleported.connect(tree.queue_free)
		var began = Engine.get_physics_frames() + 60
		var jumps = emissions(run.replica(0, 2).teleported)
		await seconds(6.0)
		check_equal(jumps.size(), 1, "jumps at %s m/s" % speed)
		check_less(gap(run), 0.1, "gap afterwards")
		waits.append((jumps[0] - began) / 60.0)
		run.free()
	check_less(waits[1], 0.4, "seconds caught at speed")
	check_greater(waits[0], waits[1] * 2.0, "seconds caught at a walk")


func test_a_forced_teleport_waits_until_no_other_vehicle_is_there():
	var scenario = Drives.cruise(0.0)
	scenario.actors[0].drive = Callable()
	var other = scenario.add_actor()
	other.authority = 2
	other.start = Props.standing(Vector2(0, 40), 0.0)
	var run = prepare(scenario)
	await run.start()
	await seconds(1.5)
	# In silence the host's car is moved, with no teleport, to where the client then puts its own.
	run.stage.link.black_out(0.5)
	run.body(0).global_position.x = 30.0
	run.body(1).global_position = Vector3(30.5, run.body(1).position.y, 0.0)
	var clearances = []
	run.replica(0, 2).teleported.connect(
		func(): clearances.append(run.body(0, 2).position.distance_to(run.body(1).position))
	)
	await seconds(1.0)
	check_equal(clearances, [], "jumps onto the other car")
	run.replica(1).teleport(Props.standing(Vector2(0, 80), 0.0))
	await seconds(4.0)
	check_less(gap(run), 0.1, "gap once the place is free")


func test_silence_before_a_bend_with_a_wall():
	var drive = Drives.steered(16.0, func(time): return 0.085 if time > 3.0 and time < 5.0 else 0.0)
	var place = Transform3D(Basis(Vector3.UP, 0.7), Vector3(-1.2, 1, 66))
	drive.scenery.append(Props.block.bind(Vector3(0.3, 3, 80), place))
	var run = prepare(drive)
	await run.start()
	await seconds(2.9)
	run.stage.link.black_out(1.2)
	await seconds(0.9)
	check_greater(run.body(0, 2).linear_velocity.length(), 10.0, "speed while coasting")
	check_equal(run.body(0, 2).engine_force, 0.0, "engine force while coasting")
	await seconds(4.0)
	check_equal(run.track(0).touches, {}, "what the real car hit")
	check(-1 in run.track(0, 2).touches, "the replica must meet the wall")
	var depths = run.track(0, 2).poses.slice(60).map(func(pose): return (pose.origin * place).x)
	check_greater(depths.min(), 0.5, "least distance of its middle from the wall")
	check_less(following(run, 6.5).worst_gap(), 0.15, "largest gap after rejoining")


func test_cones_debris_and_a_kerb_start_no_hand_over():
	var clear_road = following(await play(Drives.cruise(20.0))).gap()
	var drive = Drives.cruise(20.0)
	for index in 12:
		drive.scenery.append(
			func():
				var cone = Props.crate(Vector3(0.8, 1.0, 0.8), 3.0)
				cone.position = Vector3(sin(index) * 1.1, 0.5, 40 + index * 12)
				return cone
		)
	drive.scenery.append(
		Props.block.bind(Vector3(9, 0.16, 0.4), Transform3D(Basis(), Vector3.BACK * 30))
	)
	var run = prepare(drive)
	await run.start()
	var crashes = []
	run.replica(0, 2).collided.connect(func(other, _at, _normal, _speed): crashes.append(other))
	var weight = 0.0
	for tick in 600:
		await ticks(1)
		weight = maxf(weight, run.replica(0, 2).get_stats().local_weight if tick > 60 else 0.0)
	check(-1 in run.track(0, 2).touches, "the replica must hit cones")
	check_equal([weight, crashes], [0.0, []], "local weight and crashes")
	check_less(following(run).gap(), clear_road + 0.02, "gap")
