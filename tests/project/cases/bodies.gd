extends "res://kit_case.gd"

const RayCar = preload("res://support/ray_car.gd")


func weightless_crate():
	var crate = Props.crate(Vector3(6, 1, 8), 900.0)
	crate.gravity_scale = 0.0
	crate.angular_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	return crate


func one_body(build, drive, preset = "car"):
	var scenario = Scenario.new()
	var actor = scenario.add_actor()
	actor.build = build
	actor.drive = drive
	actor.preset = preset
	scenario.duration = 6.0
	return scenario


func walker():
	var person = CharacterBody3D.new()
	person.add_child(Props.box_shape(Vector3(0.5, 1.5, 0.5)))
	return person


func test_a_ray_cast_car_stays_on_its_springs():
	var figures = following(await play(RayCar.slalom(VehicleReplica.AUTOMATIC), "default", 250.0))
	check_less(figures.gap(), 0.12, "gap")
	check_less(figures.worst_height(), 0.02, "height error")


func test_a_rolling_sphere_with_its_heading_on_a_sibling():
	var build = func():
		var ball = Props.crate(Vector3.ONE, 500.0)
		ball.get_node("Shape").shape = SphereShape3D.new()
		return ball
	var roll = func(ball, time):
		ball.apply_torque(Vector3(1200, 0, 900 * sin(time)))
		ball.get_node("../Model").rotation.y = wrapf(time, -PI, PI)
	var run = prepare(one_body(build, roll))
	await run.start()
	var models = [Node3D.new(), Node3D.new()]
	for peer in [1, 2]:
		models[peer - 1].name = "Model"
		run.stage.peers[peer].add_child(models[peer - 1])
		var heading = SyncedProperty.new()
		heading.path = "../Model:quaternion"
		heading.interpolation = SyncedProperty.INTERPOLATION_ROTATION
		run.replica(0, peer).synced_properties = [heading]
	await seconds(6.0)
	check_less(models[0].quaternion.angle_to(models[1].quaternion), 0.2, "radians of heading off")
	check_greater(run.body(0).linear_velocity.length(), 5.0, "speed")
	check_less(following(run).gap(), 0.1, "gap")
	check_less(following(run).worst_height(), 0.03, "height error")


func test_a_body_tumbles_about_its_real_centre_of_mass():
	var build = func():
		var crate = weightless_crate()
		crate.center_of_mass_mode = RigidBody3D.CENTER_OF_MASS_MODE_CUSTOM
		crate.center_of_mass = Vector3(0, -0.4, 2.0)
		return crate
	var scenario = one_body(build, func(crate, _time): crate.angular_velocity = Vector3(4, 3, 0))
	scenario.has_ground = false
	check_less(
		following(await play(scenario, "default", 250.0), 2.0).worst_gap(), 0.05, "largest gap"
	)


func test_a_centre_of_mass_that_moves_or_differs_between_peers_misplaces_nothing():
	for peers in [[1, 2], [1], [2]]:
		var scenario = one_body(weightless_crate, func(_body, _time): pass, "aircraft")
		scenario.actors[0].start_velocity = Vector3(5, 0, 0)
		var run = prepare(scenario)
		await run.start()
		await seconds(2.0)
		for peer in peers:
			run.body(0, peer).center_of_mass_mode = RigidBody3D.CENTER_OF_MASS_MODE_CUSTOM
			run.body(0, peer).center_of_mass = Vector3(0, 0, 3)
			await seconds(0.1)
		await seconds(1.0)
		check_less(following(run, 1.5).worst_gap(), 0.05, "gap, moved on %s" % [peers])
		run.body(0).angular_velocity = Vector3.UP
		await seconds(3.0)
		check_less(following(run, 5.0).worst_gap(), 0.25, "gap in a spin, moved on %s" % [peers])
		run.free()


func test_a_body_with_locked_axes_turns_about_the_free_one():
	var build = func():
		var crate = weightless_crate()
		crate.axis_lock_angular_x = true
		crate.axis_lock_angular_z = true
		return crate
	var scenario = one_body(build, func(crate, time): crate.angular_velocity.y = 2.0 * sin(time))
	scenario.has_ground = false
	check_less(following(await play(scenario)).angle(), 1.5, "angle")


func test_an_aircraft_loops_and_rolls():
	var fly = func(plane, time):
		plane.linear_velocity = plane.global_basis.z * 90.0
		plane.angular_velocity = plane.global_basis * Vector3(-0.6, 0, sin(time))
	var scenario = one_body(Props.crate.bind(Vector3(6, 1, 8), 900.0), fly, "aircraft")
	scenario.has_ground = false
	var figures = following(await play(scenario), 2.0)
	check_less(figures.gap(), 0.3, "gap")
	check_less(figures.angle(), 2.0, "angle")


func test_no_floating_sinking_or_bouncing_on_slopes_and_landings():
	for kind in ["banked_turn", "jump", "rollover"]:
		var figures = following(await play(Drives.scenario(kind)))
		check_less(figures.worst_height(), 0.15, "height error in the " + kind)
		check_less(figures.angle(), 2.0, "angle")


func test_what_is_learnt_on_the_ramp_does_not_pitch_a_car_in_the_air():
	var jump = Drives.scenario("jump")
	jump.duration = 8.0
	check_less(following(await play(jump, "default", 250.0)).angle(), 0.1, "angle")


func test_a_frozen_replica_is_moved_by_its_transform():
	var slalom = Drives.scenario("slalom")
	slalom.actors[0].build = func():
		var car = Props.vehicle()
		car.freeze_mode = RigidBody3D.FREEZE_MODE_KINEMATIC
		car.get_node("Shape").position.y = 0.2
		return car
	var run = prepare(slalom)
	run.replication.overrides.movement = ReplicaProfile.MOVEMENT_TRANSFORM
	await run.play()
	check(run.body(0, 2).freeze and not run.body(0).freeze, "only the replica must be frozen")
	check_less(following(run).gap(), 0.06, "gap")
	run.stage.peers[2].api.multiplayer_peer = null
	await seconds(1.0)
	check(
		not run.body(0, 2).freeze and run.body(0, 2).position.is_finite(), "it must thaw once local"
	)


func test_a_person_is_interpolated():
	var zigzag = func(person, time): person.position = Vector3(pingpong(time * 3.0, 3.0), 0.8, 0)
	var run = await play(one_body(walker, zigzag, "pedestrian"))
	var xs = run.track(0, 2).poses.slice(60).map(func(pose): return pose.origin.x)
	check_less(maxf(xs.max() - 3.0, -xs.min()), 0.05, "overshoot at a turn")
	check_less(
		absf(run.replica(0, 2).get_stats().offset - 0.16), 0.03, "seconds off lag plus 100 ms"
	)


func test_a_person_in_a_cars_way_is_drawn_at_the_present():
	var gaps = []
	for aside in [0.0, 30.0]:
		var cross = func(person, time):
			person.position = Vector3(aside + (time - 4.0) * 3.0, 0.8, 0)
		var scenario = one_body(walker, cross, "pedestrian")
		scenario.actors.append(Drives.cruise(20.0).actors[0])
		scenario.actors[1].authority = 2
		scenario.actors[1].start.origin.z = -82.0
		gaps.append(following(await play(scenario), 3.7, 3.9).gap())
	check_less(gaps[0], 0.06, "gap just before the car arrives")
	check_greater(gaps[1], 0.4, "gap away from the car")


func test_fifty_parked_cars_sleep_and_wake_when_driven_or_hit():
	var scenario = Scenario.new()
	for index in 50:
		scenario.add_actor().start = Props.standing(Vector2(index * 6, 0), 0.0)
	var run = prepare(scenario)
	run.recording = false
	await run.start()
	await seconds(6.0)
	var snapshots = run.replica(7).get_stats().snapshots
	await seconds(4.0)
	check_equal(
		range(50).filter(func(at): return not run.body(at, 2).sleeping), [], "replicas awake"
	)
	check_less(run.replica(7).get_stats().snapshots - snapshots, 6, "snapshots in 4 s")
	run.body(0).sleeping = false
	run.body(0).engine_force = 1500.0
	var rock = Props.crate(Vector3.ONE, 800.0)
	rock.position = Vector3(60, 0.7, -4)
	rock.linear_velocity.z = 15.0
	run.stage.peers[1].add_child(rock)
	await seconds(2.0)
	for index in [0, 10]:
		check_greater(run.body(index, 2).position.z, 1.0, "distance moved")
		check_less(gap(run, index), 0.1, "gap")


func path_length(track, from):
	var length = 0.0
	for at in range(track.index_at(from), track.times.size()):
		length += track.poses[at].origin.distance_to(track.poses[at - 1].origin)
	return length


func test_a_car_that_stops_on_its_brakes_stands_as_still_as_the_real_one():
	for brake in [20.0, 100.0]:
		var drive = Drives.cruise(10.0)
		drive.actors[0].drive = func(car, _time): car.brake = brake
		var run = await play(drive, "default", 250.0)
		check_less(following(run, 6.0).worst_gap(), 0.05, "largest gap")
		# The real car shakes, and may creep so far that the replica has to follow once.
		check_less(path_length(run.track(0, 2), 6.0), path_length(run.track(0), 6.0) + 0.05, "path")
		var snapshots = run.replica(0, 2).get_stats().snapshots
		await seconds(3.0)
		check_less(run.replica(0, 2).get_stats().snapshots - snapshots, 10, "snapshots in 3 s")


func test_two_cars_pushing_nose_to_nose_stay_where_they_are():
	var scenario = Scenario.new()
	for id in [1, 2]:
		var actor = scenario.add_actor()
		actor.authority = id
		actor.start = Props.standing(Vector2(0, id * 6.0), (id - 1) * PI)
		actor.drive = func(car, time): car.engine_force = 1000.0 if time > 1.0 else 0.0
	scenario.duration = 30.0
	var run = await play(scenario)
	check_less(
		absf(run.body(0).position.z + run.body(1).position.z - 18.0) / 2.0,
		2.0,
		"metres crept in 30 s"
	)


func test_a_sleeping_replica_gives_way_to_a_slow_push():
	var scenario = Drives.cruise(0.3)
	scenario.add_actor().authority = 2
	scenario.actors[1].start = Props.standing(Vector2(0, 5.2), 0.0)
	var reference = await play(scenario, "")
	var run = await play(scenario)
	check_greater(reference.body(1).position.z, 6.0, "where it is pushed to offline")
	check_less(
		run.track(1).poses[-1].origin.distance_to(reference.track(1).poses[-1].origin),
		0.3,
		"difference"
	)
