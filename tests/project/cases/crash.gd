extends "res://kit_case.gd"


func test_the_hand_over_keeps_a_head_on_crash_as_it_is_offline():
	var crash = Crashes.scenario("head_on")
	var reference = await play(crash, "")
	var before = reference.track(0).index_at(CrashFigures.impact_time(reference)) - 3
	for actor in 2:
		check_less(
			absf(reference.track(actor).velocity(before).length() - 20.0), 0.3, "off 20 m/s by"
		)
	var errors = {}
	for method in ["default", "no_hand_over", "none"]:
		var run = await play(crash, method)
		errors[method] = CrashFigures.outcome_error(run, reference)
		run.free()
	check_less(errors.default, 1.0, "outcome error with the hand-over")
	check_greater(errors.no_hand_over, 5.0, "outcome error without it")
	check_greater(errors.none, 5.0, "outcome error with no replication")


func test_a_bike_returns_to_dead_reckoning_sooner_than_a_car():
	var local_for = {}
	for preset in ["car", "bike"]:
		var run = prepare(Crashes.scenario("t_bone"), preset)
		await run.start()
		local_for[preset] = 0.0
		for tick in 420:
			await ticks(1)
			# Cars that come to lie against each other stay with local physics.
			if tick == 200:
				run.replica(0).teleport(Props.standing(Vector2(40, 0), 0.0))
			if run.replica(1, 1).get_stats().local_weight > 0.0:
				local_for[preset] += 1.0 / 60.0
		check_equal(run.replica(1, 1).get_stats().local_weight, 0.0, "weight in the end")
		run.free()
	check_greater(local_for.bike, 0.1, "seconds of hand-over for a bike")
	check_less(local_for.bike, local_for.car - 0.2, "the same, against a car's")


func test_every_peer_is_told_of_the_impact_once():
	var run = prepare(Crashes.scenario("head_on"))
	await run.start()
	var told = {}
	for peer in [1, 2]:
		told[peer] = []
		run.replica(0, peer).collided.connect(
			func(other, position, normal, speed):
				told[peer].append([other, position, normal, speed])
		)
	await seconds(4.0)
	for peer in [1, 2]:
		check_equal(told[peer].size(), 1, "impacts")
		check_equal(told[peer][0][0], run.body(1, peer), "other")
		check_less(absf(told[peer][0][1].z), 1.0, "distance from the middle")
		check_less(told[peer][0][2].z, -0.95, "normal")
		check_less(absf(told[peer][0][3] - 40.0), 1.0, "off a closing speed of 40 m/s by")


func test_a_profile_edit_applies_at_once():
	var crash = Crashes.scenario("head_on")
	var reference = await play(crash, "")
	var run = prepare(crash)
	await run.start()
	await seconds(2.9)
	run.replica(0, 2).profile.hand_over_enabled = false
	run.replica(1, 1).profile.hand_over_enabled = false
	await seconds(2.0)
	check_greater(CrashFigures.outcome_error(run, reference), 5.0, "outcome error")
