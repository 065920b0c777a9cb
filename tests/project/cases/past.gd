extends "res://kit_case.gd"
## `get_state_at`, and shots that are judged by it.

const Keys = preload("res://addons/vehicle_replica/test_kit/keys.gd")
const Taps = preload("res://support/taps.gd")

const ENGINES = ["jolt"]


## Peer 2 weaves on keys at 20 m/s, and peers 1 and 3 watch.
func weave(round_trip, is_served = false, duration = 8.0):
	var scenario = Scenario.new()
	var actor = scenario.add_actor()
	var taps = Taps.new(1)
	scenario.duration = duration
	scenario.spectators.assign([3])
	actor.authority = 2
	actor.served = is_served
	actor.build = Props.racer
	actor.start_velocity = Vector3.BACK * 20.0
	actor.drive = func(car, time):
		Keys.steer(car, taps.at(time))
		Keys.pedal(car, 20.0)
	return await play(scenario, "default", round_trip)


func world_time(run, elapsed):
	return run.stage.peers[1].network.get_world_time() - run.elapsed_on(1) + elapsed


func test_every_peer_knows_where_the_vehicle_really_was():
	for is_served in [false, true]:
		for round_trip in [100.0, 250.0]:
			var run = await weave(round_trip, is_served)
			var worst = Vector3.ZERO
			for at in range(run.track(0).index_at(3.5), run.track(0).index_at(7.4)):
				var truth = run.track(0).poses[at]
				for peer in [1, 2, 3]:
					var state = run.replica(0, peer).get_state_at(
						world_time(run, run.track(0).times[at])
					)
					var apart = state.transform.origin.distance_to(truth.origin)
					var turned = state.transform.basis.z.angle_to(truth.basis.z)
					worst = worst.max(Vector3(apart, turned, float(not state.confirmed)))
			check_less(worst.x, 0.03, "distance at %d ms, served %s" % [round_trip, is_served])
			check_less(worst.y, 0.02, "angle")
			check_equal(worst.z, 0.0, "unconfirmed states")
			run.free()


func test_a_shot_is_judged_near_to_what_its_shooter_saw():
	for round_trip in [100.0, 250.0]:
		var run = await weave(round_trip)
		var misses = PackedFloat64Array()
		var seen = run.track(0, 1)
		for at in range(seen.index_at(3.5), seen.index_at(7.4)):
			var state = run.replica(0, 1).get_state_at(world_time(run, seen.times[at]))
			misses.append(state.transform.origin.distance_to(seen.poses[at].origin))
		check_less(FollowFigures.mean(misses), 0.15, "mean miss at %d ms" % round_trip)
		run.free()


func test_it_ends_five_seconds_back_and_is_a_prediction_past_the_newest_snapshot():
	var run = await weave(100.0)
	var now = run.stage.peers[3].network.get_world_time()
	var replica = run.replica(0, 3)
	check(replica.get_state_at(now - 5.1) == null, "it goes back too far")
	check(replica.get_state_at(now - 4.95).confirmed, "it does not go back far enough")
	check(not replica.get_state_at(now).confirmed, "the present is confirmed")
	check_less(
		replica.get_state_at(now).transform.origin.distance_to(run.body(0, 3).position), 0.6, "gap"
	)
	check_less(
		absf(replica.get_state_at(now - 1.0).linear_velocity.length() - 20.0), 1.5, "speed's error"
	)
	expect_message("get_state_at(NaN) gives null")
	check(replica.get_state_at(NAN) == null, "NaN has a state")


func test_nothing_is_swept_across_a_teleport_by_anyone():
	var run = await start_car(2, 0.0)
	await seconds(1.0)
	var from = run.stage.peers[1].network.get_world_time()
	for step in [[2, 1.5], [1, 30.0]]:
		run.replica(0, step[0]).teleport(Props.standing(Vector2(step[1], 0.0), 0.0))
		await seconds(1.0)
	for peer in [1, 2, 3]:
		var places = {}
		for index in 900:
			var state = run.replica(0, peer).get_state_at(from + index * 0.002)
			places[snappedf(state.transform.origin.x, 0.1)] = true
		check_equal(places.keys(), [0.0, 1.5, 30.0], "places on peer %d" % peer)


func test_offline_a_vehicle_has_a_past_too():
	var alone = Stage.new()
	add_child(alone)
	var peer = alone.add_peer(1, false)
	var crate = Props.crate(Vector3.ONE, 10.0)
	var replica = VehicleReplica.new()
	crate.add_child(replica)
	peer.add_child(crate)
	await seconds(1.0)
	var then = [peer.network.get_world_time(), crate.position]
	await seconds(1.0)
	check_less(replica.get_state_at(then[0]).transform.origin.distance_to(then[1]), 0.2, "distance")
	check_less(then[1].y, -4.0, "its fall")


func test_the_recorder_gives_its_content_with_no_file():
	var run = await weave(100.0, false, 2.0)
	var recording = run.stage.peers[2].network.get_recording()
	check_equal([recording.get_problem(), recording.get_peer()], ["", 2], "problem and peer")
	check_greater(recording.get_track(recording.get_vehicles()[0]).times.size(), 100, "ticks")
