extends "res://kit_case.gd"
## Server authority.

const Trials = preload("res://support/server_trials.gd")

const DEADLINE = 180

var trials = Trials.new()


func _ready():
	trials.round_trip_ms = 250.0
	add_child(trials)


## A started slalom with a spectator, once the driver has taken over.
func start_slalom(is_stepped = false):
	var run = trials.prepare(Trials.slalom(is_stepped))
	run.spectators.assign([3])
	await run.start()
	await seconds(2.0)
	return run


func _check_response(is_stepped, most_ticks):
	var online = await trials.response(is_stepped, true)
	check_less(online, most_ticks, "ticks until it answers")
	check_equal(online, await trials.response(is_stepped, false), "the same against offline")


## The upload may be 2,500 bytes a second. This test and the next hold it to what it is.
func test_a_car_responds_at_once_and_is_predicted():
	await _check_response(false, 3)
	var figures = await trials.follow(false)
	check_less(figures.gap, 0.05, "gap")
	check_less(figures.upload, 1700, "upload")
	check_less(await trials.wrong_controls(20.0), 0.005, "wrong controls")


func test_a_step_function_is_replayed_exactly():
	await _check_response(true, 3)
	var figures = await trials.follow(true)
	check_less(figures.gap, 0.01, "gap")
	check_less(figures.upload, 1860, "upload")


## Dead reckoning alone is 0.4 m off.
func test_another_drivers_vehicle_is_predicted_by_its_step_function():
	check_less(await trials.other(true), 0.12, "gap")


func test_a_push_on_the_server_is_caught_up_with_smoothly():
	for is_stepped in [false, true]:
		var figures = await trials.push(is_stepped)
		check_greater(figures.largest, 0.5, "largest gap")
		check_less(figures.left, 0.1, "gap after 1 s")
		check_less(figures.step, 0.25, "extra step")
		check_equal(figures.jumps, 0, "jumps")


func test_crashes_also_with_a_car_that_its_driver_simulates():
	# The target is 1 m. With steady controls there is little to mispredict, so the limit is lower.
	var limits = {"relayed": 0.2, "mixed": 0.2, "evasive": 1.0}
	# Known misses, where a correction counts as energy or a swerve is heard of late: guards for the
	# median gap, and for the energy gain's 90th percentile and its largest.
	var guards = {"evasive": [1.09, 0.04, 0.07] if is_jolt() else [1.0, 0.07, 0.14]}
	for mode in limits:
		var gaps = []
		var gains = []
		for kind in Crashes.KINDS:
			var figures = await trials.crash(kind, mode)
			gaps.append(figures.apart)
			gains.append(figures.energy)
			check_equal(figures.crashed, kind != "near_miss", "%s %s contact" % [mode, kind])
		var guard = guards.get(mode, [limits[mode], 0.02, 0.02])
		var gap_label = mode + " median gap"
		check_missed(FollowFigures.percentile(gaps, 0.5), limits[mode], guard[0], gap_label)
		check_less(FollowFigures.percentile(gains, 0.5), 0.02, mode + " median energy gain")
		check_missed(FollowFigures.percentile(gains, 0.9), 0.02, guard[1], mode + " energy, 90th")
		check_missed(gains.max(), 0.02, guard[2], mode + " largest energy gain")


func test_controls_that_an_outage_delays_are_applied_in_the_past():
	var run = await start_slalom(true)
	var before = run.elapsed()
	run.stage.link.black_out(0.25)
	await seconds(3.0)
	check_greater(run.replica(0).get_stats().late_controls, 10, "late controls")
	var offline = await play(run.scenario, "")
	var errors = [before, before + 2.5].map(
		func(time):
			return run.track(0).pose_at(time).basis.x - offline.track(0).pose_at(time).basis.x
	)
	check_less(absf(errors[1].length() - errors[0].length()), 0.02, "change of attitude error")
	check_less(following(run, before, before + 2.5).worst_gap(), 0.25, "largest gap")


func test_a_client_changes_nothing_by_moving_its_car_or_by_wild_controls():
	expect_message('"engine_force" is 1000000, but is clamped')
	var places = []
	for cheats in [false, true]:
		var scenario = Trials.slalom(false)
		scenario.duration = 4.0
		scenario.actors[0].drive = func(body, time):
			var is_cheating = cheats and not body.is_multiplayer_authority()
			body.engine_force = 1e6 if is_cheating else 9600.0
			if is_cheating and time > 2.5:
				body.linear_velocity = Vector3(50, 5, 0)
				body.get_node("Replica").controls[1].max_value = 1e6
		var run = trials.prepare(scenario)
		run.stage.link.loss = 0.0
		await run.play()
		places.append(run.body(0).position)
		run.free()
	check_greater(places[0].z, 80.0, "distance driven")
	check_less(places[0].distance_to(places[1]), 0.01, "what cheating has gained")


func test_a_car_that_is_dropped_or_jumps_lands_as_on_the_server():
	var run = await start_slalom()
	run.replica(0).teleport(Props.standing(Vector2(-200, 0), 0.0).translated(Vector3.UP * 1.2))
	await seconds(3.0)
	var dropped = following(run, 3.4)
	check_less(dropped.worst_height(), 0.3, "height error after the landing")
	run.free()
	var jump = Drives.scenario("jump")
	jump.actors[0].authority = 2
	jump.serve()
	run = trials.prepare(jump)
	await run.play()
	check_less(following(run, 2.0).worst_gap(), 0.3, "largest gap in a jump")


func test_a_step_function_that_slides_on_the_ground_settles_after_a_hop_and_at_a_wall():
	var scenario = Scenario.new()
	var actor = scenario.add_actor()
	actor.authority = 2
	actor.served = true
	actor.start.origin.y = 0.45
	actor.build = Props.crate.bind(Props.CAR_SIZE, 1200.0)
	scenario.scenery.append(
		Props.block.bind(Vector3(40, 4, 2), Transform3D(Basis(), Vector3(0, 2, 60)))
	)
	var run = trials.prepare(scenario)
	await run.start()
	for peer in [1, 2]:
		run.body(0, peer).physics_material_override = PhysicsMaterial.new()
		run.body(0, peer).physics_material_override.friction = 0.2
		run.replica(0, peer).step_function = func(state, _controls, delta):
			state.linear_velocity += Vector3(0, -9.8, 4.0 - state.linear_velocity.z * 0.3) * delta
			state.transform.origin += state.linear_velocity * delta
			return state
	await seconds(3.0)
	run.body(0).apply_central_impulse(Vector3(2, 3, 0) * 1200.0)
	await seconds(15.0)
	check_less(following(run, 6.0, 9.0).worst_gap(), 0.05, "gap after the hop")
	check_greater(run.body(0).position.z, 56.0, "distance to the wall")
	check_less(top_speed(run.track(0, 2), 16.0), 0.3, "the driver's speed at the wall")


func test_a_scripts_own_state_responds_at_once_and_is_put_right():
	var run = await start_slalom()
	var heading = SyncedProperty.new()
	heading.path = "metadata/heading"
	for peer in [1, 2, 3]:
		run.body(0, peer).set_meta("heading", 0.0)
		run.replica(0, peer).synced_properties = [heading]
	var turn = func(peer):
		var body = run.body(0, peer.id)
		body.set_meta("heading", body.get_meta("heading") + body.steering * 0.2)
	run.stage.ticked.connect(turn)
	run.scenario.actors[0].drive = func(body, _time): body.steering = 0.0
	await seconds(2.0)
	var before = run.body(0, 2).get_meta("heading")
	run.scenario.actors[0].drive = func(body, _time): body.steering = 0.1
	await ticks(10)
	check_greater(run.body(0, 2).get_meta("heading") - before, 0.17, "turn in ten ticks")
	run.scenario.actors[0].drive = func(body, _time): body.steering = 0.0
	await seconds(1.0)
	run.body(0, 1).set_meta("heading", -0.7)
	await seconds(1.5)
	check_less(absf(run.body(0, 2).get_meta("heading") + 0.7), 0.02, "error")


func test_a_rolling_ball_recovers_from_a_push():
	var scenario = Scenario.new()
	var actor = scenario.add_actor()
	actor.authority = 2
	actor.served = true
	actor.start.origin.y = 0.75
	actor.start_velocity = Vector3.BACK * 12.0
	actor.build = func():
		var ball = Props.crate(Vector3.ONE, 100.0)
		ball.get_node("Shape").shape = SphereShape3D.new()
		ball.get_node("Shape").shape.radius = 0.75
		ball.constant_torque = Vector3(100, 0, 0)
		return ball
	var run = trials.prepare(scenario)
	await run.start()
	await seconds(4.0)
	run.body(0).apply_central_impulse(Vector3(4, 0, -3) * 100.0)
	await seconds(5.0)
	check_less(following(run, 6.0).worst_gap(), 0.1, "gap")


func test_a_paused_driver_lets_go():
	var run = await start_slalom()
	run.body(0, 2).process_mode = PROCESS_MODE_DISABLED
	await seconds(1.0)
	check_equal(run.body(0).engine_force, 0.0, "engine force")


func test_the_server_lets_go_in_a_silence():
	var run = await start_slalom()
	run.stage.link.black_out(2.0)
	await seconds(0.35)
	check_greater(run.body(0).engine_force, 100.0, "engine force while it holds")
	await seconds(0.4)
	check_equal(run.body(0).engine_force, 0.0, "engine force")
	await seconds(4.0)
	check_less(following(run, run.elapsed() - 0.5).worst_gap(), 0.1, "gap afterwards")


func test_seats_teleports_and_the_mode_change_hands():
	expect_message("teleport() did nothing")
	expect_message("assign_authority() did nothing")
	var run = await start_slalom()
	var replicas = [1, 2, 3].map(func(peer): return run.replica(0, peer))
	var authorities = func(): return replicas.map(func(it): return it.get_multiplayer_authority())
	check_equal(authorities.call(), [1, 1, 1], "authorities")
	check_equal(replicas.map(func(it): return it.is_driven_here()), [false, true, false], "driven")
	check(replicas.all(func(it): return it.get_wheel(0).spin > 40.0), "wheels turn everywhere")
	var jumps = emissions(replicas[1].teleported)
	replicas[1].teleport(Transform3D())
	replicas[0].assign_authority(3)
	replicas[0].teleport(Props.standing(Vector2(-200, 0), 0.0), Vector3.BACK * 20.0)
	await seconds(2.0)
	check_equal(jumps.size(), 1, "jumps")
	for mode in [VehicleReplica.DRIVER, VehicleReplica.SERVER]:
		replicas.map(func(it): it.authority_mode = mode)
		await seconds(2.5)
		check_equal(authorities.call(), [1, 1, 1] if mode else [2, 2, 2], "authorities")
		check_less(following(run, run.elapsed() - 0.4).worst_gap(), 0.3, "gap")
	var violations = heard(run.stage.peers[1].network.violation)
	replicas[1].leave_driver_seat()
	run.scenario.actors[0].authority = 3
	await seconds(0.5)
	replicas[2].request_driver_seat()
	await seconds(4.0)
	check_equal(run.stage.peers[2].network.get_stats().lead, 0.0, "the old driver's lead")
	check_less(following(run, run.elapsed() - 0.5, INF, 3).worst_gap(), 0.05, "new driver's gap")
	check_equal([jumps.size(), violations], [1, []], "jumps and violations")


func test_peers_with_other_tick_rates_and_phases():
	for rate in [30.0, 60.0, 120.0]:
		var scenario = Trials.slalom(false)
		scenario.duration = 4.0
		var run = Run.new(scenario, Replication.new(), 100.0, 1)
		run.stage.interleaved = true
		run.tick_rates[2] = rate
		add_child(run)
		await run.play()
		check_less(following(run, 2.5).gap(), 0.02 if rate == 60.0 else 0.15, "gap at %d" % rate)
		run.free()


func test_the_test_kit_and_the_recorder_know_the_mode():
	var car = load("res://examples/least/car.tscn").instantiate()
	car.get_node("VehicleReplica").authority_mode = VehicleReplica.SERVER
	car.get_node("VehicleReplica").controls = Props.controls(car.mass)
	var scene = packed(car)
	check_less((await drive(scene, "swerves")).prediction_gap, 0.05, "prediction's gap")
	check_less((await crash(scene, "t_bone")).outcome_error, 1.0, "outcome error")
	var run = await start_slalom()
	var path = "user://server-%d.vrec" % OS.get_process_id()
	var tracks = []
	for peer in [1, 2]:
		run.stage.peers[peer].network.save_recording(path)
		var recording = VehicleRecording.open(path)
		tracks.append(recording.get_track(recording.get_vehicles()[0]))
	DirAccess.remove_absolute(path)
	var same_tick = tracks[1].times.bsearch(tracks[0].times[-1] - 0.002)
	var apart = tracks[1].transforms[same_tick].origin.distance_to(tracks[0].transforms[-1].origin)
	check_less(apart, 0.1, "gap between the recordings")


func test_mistakes_are_named():
	expect_message("the built-in controls have no range")
	expect_message('a state whose "linear_velocity" is missing, of another type or not finite')
	var run = await start_car(2)
	run.replica(0, 1).authority_mode = VehicleReplica.SERVER
	run.replica(0, 1).step_function = func(state, _controls, _delta):
		state.linear_velocity.x = NAN
		return state
	await seconds(5.0)
	check(run.body(0, 1).position.is_finite(), "the body has been given NaN")


func test_a_missing_step_function_is_named():
	expect_message("its step_function names a method that does not exist")
	expect_message("its step_function runs on only one of the host and its driver's peer")
	var run = await start_slalom(true)
	run.replica(0, 1).step_function = Callable(self, "misspelt")
	await seconds(3.0)
	check(run.body(0, 2).position.is_finite(), "the body has been given NaN")
