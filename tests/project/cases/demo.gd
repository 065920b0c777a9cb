extends "res://demo_case.gd"
## The demo, worked through its own controls, on the engine that its project names.

const ENGINES = ["jolt"]


func test_the_keys_drive_and_reset_the_car_on_both_peers():
	var run = await open()
	var start = run.body(0).global_position
	Keyboard.hold(KEY_UP, true)
	Keyboard.hold(KEY_A, true)
	await seconds(2.0)
	Keyboard.hold(KEY_UP, false)
	Keyboard.hold(KEY_A, false)
	for peer in [1, 2]:
		check_greater(
			run.body(0, peer).global_position.x - start.x, 3.0, "to the left on %d" % peer
		)
	Keyboard.hold(KEY_R, true)
	await seconds(0.5)
	for peer in [1, 2]:
		check_less(run.body(0, peer).global_position.distance_to(start), 1.5, "reset on %d" % peer)


func test_the_switch_hands_the_users_car_to_the_server():
	var run = await open()
	var start = run.body(0).global_position
	demo.activity.get_child(-1).free()  # The bot.
	await seconds(1.0)
	control("Server").button_pressed = true
	await seconds(2.0)
	check_equal(run.body(0, 2).get_multiplayer_authority(), 1, "authority")
	Keyboard.hold(KEY_UP, true)
	await seconds(1.5)
	Keyboard.hold(KEY_UP, false)
	check_greater(run.body(0, 1).global_position.distance_to(start), 3.0, "distance on the server")
	Keyboard.hold(KEY_R, true)
	await seconds(0.5)
	check_less(run.body(0, 2).global_position.distance_to(start), 1.5, "reset")


func test_a_bot_races_the_users_car_until_the_keys_take_it_over():
	var race = await open(RACE)
	var races = demo.activity.races
	await seconds(7.0)
	for car in race.cars:
		check_greater(car.linear_velocity.length(), 8.0, "speed of " + car.name)
	var aside = func(car):
		return -(car.position * race.track.pose(race.track.along(car.position))).x
	var lane = aside.call(race.cars[0])
	Keyboard.hold(KEY_RIGHT, true)
	await seconds(0.8)
	Keyboard.hold(KEY_RIGHT, false)
	Keyboard.hold(KEY_SPACE, true)
	await seconds(2.0)
	for peer in [1, 2]:
		check_greater(aside.call(races[peer].cars[0]) - lane, 3.0, "to the right on %d" % peer)
	check_less(race.cars[0].linear_velocity.length(), 1.0, "speed of the user's car")
	check_greater(race.cars[5].linear_velocity.length(), 15.0, "speed of a bot's")


func test_a_racer_on_its_roof_or_over_the_wall_is_put_back_on_the_track():
	await open(RACE)
	var host = demo.activity.races[1]
	var track = host.track
	await seconds(5.0)  # The countdown.
	var spots = {0: -40.0, 2: -70.0}
	var roof = track.pose(spots[0]).rotated_local(Vector3.BACK, PI).translated(Vector3.UP * 1.2)
	host.cars[0].replica.teleport(roof)
	host.cars[2].replica.teleport(track.pose(spots[2], 15.0).translated(Vector3.UP))
	await seconds(3.6)
	for index in spots:
		var car = host.cars[index]
		check_greater(car.basis.y.y, 0.9, "uprightness of %d" % index)
		var offset = car.position * track.pose(track.along(car.position))
		check_less(absf(offset.y), 1.5, "height")
		check_less(absf(offset.x), 7.0, "distance from the middle")
		check_greater((car.position * track.pose(spots[index])).z, -15.0, "ground gained")


func test_the_switch_races_with_the_synchronizer_whose_cars_are_far_behind():
	await open(RACE)
	var gaps = []
	for is_on in [true, false]:
		control("Synchronizer").button_pressed = is_on
		await demo.activity.races[2].loaded
		await seconds(11.0)
		var meter = demo.activity.screens[0].readout.get_object()
		gaps.append(meter.gap)
		check_equal(control("Server").disabled, is_on, "whether the addon's switches are off")
		for racer in demo.activity.races[2].state.racers:
			check_greater(racer.times.size(), 0, "checkpoints that %s has passed" % racer.name)
	check_greater(gaps[0], 1.0, "largest gap with the synchronizer")
	check_less(gaps[1], 0.3, "largest gap with the addon")


func test_the_readout_gives_the_gap_of_a_peer_that_runs_ahead():
	var run = await open()
	demo.activity.get_child(-1).free()  # The bot.
	control("Server").button_pressed = true
	await seconds(2.0)
	Keyboard.hold(KEY_UP, true)
	await seconds(2.0)
	var meter = demo.activity.game.screens[0].readout.get_object()
	check_greater(gap(run), 0.5, "distance between the two cars in one frame")
	check_less(meter.gap, 0.1, "gap at the same world time")


func test_players_chase_each_other_through_the_towns_traffic():
	var run = await open(TOWN)
	var traffic = run.stage.peers[3].get_node("Traffic")
	var spawned = heard(traffic.car_spawned)
	var closest = INF
	for _second in 20:
		await seconds(1.0)
		closest = minf(closest, run.body(3).position.distance_to(run.body(0).position))
	check_greater(traffic.get_cars().size(), 20, "cars")
	check_greater(spawned.size(), 10, "change-overs")
	check_less(closest, 10.0, "nearest that the user's chaser has come")


func test_the_bot_keeps_ramming_and_recovers_from_its_roof():
	var run = await open()
	var hits = []
	run.replica(0).collided.connect(func(other, _at, _normal, _speed): hits.append(other))
	await seconds(30.0)
	check_greater(hits.count(run.body(1, 2)), 1, "hits in 30 s")
	run.replica(1).teleport(Transform3D(Basis(Vector3.BACK, PI), Vector3(30, 1, 0)))
	await seconds(3.5)
	check_greater(run.body(1).global_basis.y.y, 0.9, "uprightness")


func test_the_sliders_change_the_running_link_and_take_no_keys():
	var run = await open()
	control("RoundTrip").value = 300
	control("Jitter").value = 20
	control("Loss").value = 5
	await seconds(5.0)
	check_greater(run.stage.peers[2].network.get_stats().round_trip, 0.2, "measured round trip")
	check_equal([run.stage.link.jitter, run.stage.link.loss], [0.2, 0.05], "jitter and loss")
	for node in demo.find_children("*", "Control"):
		check(node.focus_mode == Control.FOCUS_NONE, "%s can take the focus" % node.name)


func test_the_menu_of_lines_changes_the_running_link_and_outlasts_the_activity():
	var run = await open()
	control("Line").select(SimulatedLink.LINE_MOBILE)
	control("Line").item_selected.emit(SimulatedLink.LINE_MOBILE)
	check_equal(control("Line").text, "Mobile", "entry")
	var client = run.stage.peers[2].network
	var silent_halves = 0
	for _half_second in 40:
		var received = client.get_stats().bytes_received
		await seconds(0.5)
		silent_halves += int(client.get_stats().bytes_received == received)
	check_greater(silent_halves, 0, "half seconds with no packet")
	pick(HEAD_ON)
	await demo.activity.screens_changed
	check_equal(demo.activity.game.run.stage.line, SimulatedLink.LINE_MOBILE, "the next line")


func test_the_switch_changes_the_outcome_of_a_crash_under_way():
	await open()
	pick(HEAD_ON)
	check_less(await demo.activity.measured, 1.0, "outcome error with the hand-over")
	await demo.activity.screens_changed
	control("HandOver").button_pressed = false
	var error = await demo.activity.measured
	check_greater(error, 5.0, "outcome error without it")
	check("%.2f m" % error in control("Status").text, "the error is not shown")
	check_greater(await demo.activity.measured, 5.0, "and in the next replay")


func test_every_activity_starts_and_leaves_nothing_behind():
	await open()
	var nodes = get_tree().get_node_count()
	for index in range(1, control("Activity").item_count):
		# This one is left at some point while its peers join.
		pick(index - 1)
		await ticks(index * 2 - 2)
		pick(index)
		await demo.activity.screens_changed
		await ticks(10)
		var views = 2 if index == RACE else demo.activity.game.run.peer_ids().size()
		check_equal(control("SplitScreen").get_child_count(), views, "views of %d" % index)
	pick(FREE_DRIVE)
	await demo.activity.screens_changed
	check_equal(get_tree().get_node_count(), nodes, "nodes")
