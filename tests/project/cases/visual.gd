extends "res://kit_case.gd"
## `visual`, on the example's sphere car.

const Car = preload("res://examples/sphere_car/car.tscn")
const Survey = preload("res://addons/vehicle_replica/test_kit/survey.gd")
const Taps = preload("res://support/taps.gd")


## Peer 2 drives on keys, and peers 1 and 3 watch.
func keyed(duration):
	var survey = Survey.new()
	add_child(survey)
	var scenario = Scenario.new()
	var actor = scenario.add_actor(await survey.measure(Car))
	var taps = Taps.new(1)
	scenario.duration = duration
	scenario.spectators.assign([3])
	actor.authority = 2
	actor.vehicle.seated = true
	actor.drive = func(_body, time):
		Input.action_press("ui_up", float(time < duration))
		var key = taps.at(time) * float(time < duration)
		Input.action_press("ui_left", maxf(key, 0.0))
		Input.action_press("ui_right", maxf(-key, 0.0))
	return scenario


func model(run, peer):
	return run.instance(0, peer).get_node("Model")


func fastest_turn(track):
	return (
		range(track.index_at(2.0), track.times.size())
		. map(func(at): return track.spin(at).length())
		. max()
	)


## Each limit is a round trip, the most angle, and a guard for another client. That one hears of the
## car twice as late as the host does, and is known to miss the limit.
func test_the_model_faces_the_way_of_the_real_one_and_turns_smoothly():
	for limit in [Vector3(100.0, 3.0, 3.2), Vector3(250.0, 7.0, 13.1)]:
		var run = await play(await keyed(20.0), "default", limit.x)
		check_greater(fastest_turn(run.track(0)), 2.5, "the real one's turn rate")
		for peer in [1, 3]:
			var label = " on peer %d at %d ms" % [peer, limit.x]
			var guard = limit.z if peer == 3 else limit.y
			check_missed(following(run, 2.0, INF, peer).angle(), limit.y, guard, "angle" + label)
			var haste = fastest_turn(run.track(0, peer)) / fastest_turn(run.track(0))
			check_less(haste, 2.0, "largest turn against the real one's" + label)
		run.free()


func test_it_is_hidden_until_the_first_pose_and_keeps_its_scale():
	var run = prepare(await keyed(2.0))
	await run.start()
	model(run, 3).scale = Vector3.ONE * 2.0
	var are_drawn = [2, 3].map(func(peer): return add_mesh(model(run, peer)))
	await ticks(2)
	check_equal(are_drawn.map(func(it): return it.call()), [true, false], "drawn")
	await seconds(2.0)
	check(are_drawn[1].call(), "it stays hidden")
	check_less(model(run, 3).scale.distance_to(Vector3.ONE * 2.0), 0.001, "change of scale")


func test_a_teleport_by_anyone_turns_it_at_once_on_every_peer():
	var run = await play(await keyed(2.0))
	await seconds(3.0)
	for caller in [2, 1]:
		var place = Transform3D(Basis(Vector3.UP, caller * 0.9), Vector3(30.0 * caller, 0.9, 0.0))
		run.replica(0, caller).teleport(place)
		var stale = 0
		for _tick in 40:
			for peer in [1, 2, 3]:
				var pose = model(run, peer).global_transform
				var has_jumped = run.body(0, peer).global_position.distance_to(place.origin) < 1.0
				var is_there = pose.origin.distance_to(place.origin) < 1.0
				stale += int(
					has_jumped and not (is_there and pose.basis.z.angle_to(place.basis.z) < 0.02)
				)
			await get_tree().process_frame
		check_equal(stale, 0, "frames with the model left behind")
		check_less(model(run, 3).global_position.distance_to(place.origin), 0.1, "gap")


func test_a_driver_ahead_of_the_server_is_turned_back_to_its_heading():
	var scenario = await keyed(6.0)
	scenario.serve()
	var run = prepare(scenario)
	run.populated.connect(
		func(peer): run.replica(0, peer.id).authority_mode = VehicleReplica.SERVER
	)
	await run.start()
	await seconds(3.0)
	model(run, 2).rotate_y(0.5)
	await seconds(3.0)
	var figures = following(run, 4.0)
	check_less(figures.angle(), 1.0, "angle")
	check_less(figures.gap(), 0.2, "gap")


func test_a_visual_that_would_turn_the_body_is_refused():
	var run = await start_car(1)
	expect_message("its visual is the body")
	run.replica(0).visual = run.body(0)
	await seconds(1.0)
	check_less(gap(run), 0.1, "gap")


func test_its_recording_is_turned_as_the_model_was():
	var run = await play(await keyed(4.0))
	for peer in [2, 3]:
		var recording = run.stage.peers[peer].network.get_recording()
		var track = recording.get_track(recording.get_vehicles()[0])
		var seen = run.track(0, peer)
		var ticks_kept = range(track.times.bsearch(track.times[-1] - 2.0), track.times.size() - 30)
		var lag = track.times[-1] - seen.times[-1]
		var apart = func(at):
			return track.transforms[at].basis.z.angle_to(
				seen.pose_at(track.times[at] - lag).basis.z
			)
		check_less(rad_to_deg(FollowFigures.mean(ticks_kept.map(apart))), 8.0, "angle")
