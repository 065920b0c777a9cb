extends "res://kit_case.gd"
## A small seeded part of `cargo xtask bench`, against limits near its targets.

const DEADLINE = 240


## Two crashes of each kind. `worst` is for the 80th percentile: of so few, the 90th is decided by
## those in which a millimetre changes the engine's contact points.
func check_crashes(mode, round_trip_ms, median, worst, apart):
	var figures = {"outcome": [], "disagreement": [], "energy": [], "slide": []}
	var missed = []
	var kinds = Crashes.KINDS + Crashes.KINDS
	for index in kinds.size():
		var crash = Crashes.scenario(kinds[index], mode, 500_000 + index)
		var reference = await play(crash, "")
		var run = await play(crash, "default", round_trip_ms, index)
		figures.outcome.append(CrashFigures.outcome_error(run, reference))
		figures.disagreement.append(CrashFigures.disagreement(run, reference))
		figures.energy.append(CrashFigures.energy_gain(run, reference))
		figures.slide.append(CrashFigures.slide(run, reference))
		if CrashFigures.missed(run, reference):
			missed.append(kinds[index])
		reference.free()
		run.free()
	check_less(FollowFigures.percentile(figures.outcome, 0.5), median, "median outcome error")
	check_less(FollowFigures.percentile(figures.outcome, 0.8), worst, "80th percentile")
	check_less(FollowFigures.percentile(figures.disagreement, 0.5), apart, "median disagreement")
	var gain = 0.005 if mode == "steady" else 0.02
	check_less(FollowFigures.percentile(figures.energy, 0.9), gain, "energy gain")
	if mode == "steady":
		check_less(FollowFigures.percentile(figures.slide, 0.5), 0.4, "median slide")
		check_equal(missed, [], "missed or invented contacts")


func test_steady_crashes():
	await check_crashes("steady", 100.0, 0.04, 0.25, 0.04)


func test_evasive_crashes():
	await check_crashes("evasive", 100.0, 0.15, 0.5, 0.06)


## On the host, both vehicles are replicas.
func test_relayed_crashes():
	await check_crashes("relayed", 250.0, 0.05, 0.4, 0.1)


func test_a_drift_is_followed_better_than_by_the_yaw_rate():
	var figures = following(await play(Drives.scenario("drift"), "default", 250.0))
	var run = prepare(Drives.scenario("drift"), "default", 250.0)
	run.replication.overrides.prediction = ReplicaProfile.PREDICTION_YAW_RATE
	await run.play()
	check_less(figures.gap(), following(run).gap() * 0.7, "gap")
	check_less(figures.ripple(), 0.7, "ripple")
	check_less(figures.angle(), 5.0, "angle")


func test_speed_is_even_on_a_straight_road():
	check_less(
		following(await play(Drives.scenario("straight"), "default", 250.0)).ripple(),
		0.02,
		"ripple"
	)


func test_the_predictor_cuts_the_classic_offset_before_a_crash():
	var run = prepare(Crashes.scenario("head_on"), "classic", 250.0)
	await run.start()
	await seconds(1.4)
	var far = run.replica(1, 1).get_stats()
	await seconds(1.5)
	var near = run.replica(1, 1).get_stats()
	check_equal([far.collision_likelihood, near.collision_likelihood], [0.0, 1.0], "likelihood")
	check_less(near.offset, far.offset * 0.75, "offset")


func test_ten_minutes_of_bumping_do_not_grow_the_error():
	var scenario = Scenario.new()
	for id in [1, 2]:
		var actor = scenario.add_actor()
		actor.authority = id
		actor.start = Props.standing(Vector2(id, id * 20), id * PI)
		actor.drive = func(car, time):
			var other = car.get_parent().get_node("Vehicle%d" % (2 - id))
			var toward = (other.position if other.visible else Vector3.ZERO) * car.transform
			var backing = fmod(time + id * 0.4, 6.0) > 3.5
			Drives.hold_speed(car, -5.0 if backing else 8.0)
			car.steering = 0.0 if backing else clampf(atan2(toward.x, toward.z), -0.6, 0.6)
	scenario.duration = 600.0
	var run = prepare(scenario)
	await run.start()
	var bumps = []
	run.replica(0).collided.connect(func(_other, _at, _normal, speed): bumps.append(speed))
	var jumps = emissions(run.replica(0, 2).teleported)
	await seconds(600.0)
	check_greater(bumps.size(), 50, "bumps")
	check_equal(jumps.size(), 1, "jumps, first placement included")
	var first = following(run, 1.0, 200.0).gap()
	check_less(first, 0.1, "gap in the first third")
	check_less(following(run, 400.0).gap(), first * 1.5, "gap in the last third")
