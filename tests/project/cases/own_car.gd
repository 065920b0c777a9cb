extends "res://kit_case.gd"
## How the driver's own vehicle is put right under server authority.

const Taps = preload("res://support/taps.gd")
const Trials = preload("res://support/server_trials.gd")
const TyreCar = preload("res://support/tyre_car.gd")

const DEADLINE = 240

var trials = Trials.new()


func _ready():
	add_child(trials)


func test_the_lead_is_little_more_than_the_round_trip():
	check_less((await trials.follow(false)).lead, 0.145, "lead at 100 ms with 5% loss")


func test_the_worst_of_six_pushes_is_over_a_second_after_its_news():
	for round_trip in [100.0, 200.0]:
		trials.round_trip_ms = round_trip
		var left = []
		for direction in 6:
			trials.run_seed = 600_000 + direction
			left.append((await trials.push(false)).left)
		check_less(left.max(), round_trip / 1000.0, "gap at %d ms" % round_trip)
		check_less(FollowFigures.percentile(left, 0.5), 0.02, "median at %d ms" % round_trip)


func test_tyres_that_work_their_speed_out_from_positions_do_not_fight_a_correction():
	Engine.physics_ticks_per_second = 120
	var scenario = Scenario.new()
	scenario.duration = 12.0
	var actor = scenario.add_actor()
	actor.authority = 2
	actor.served = true
	actor.build = TyreCar.new
	actor.start = Transform3D(Basis(), Vector3.UP * TyreCar.HEIGHT)
	actor.start_velocity = Vector3.BACK * 20.0
	var taps = Taps.new(1, Vector2(0.15, 0.6))
	actor.drive = func(car, time):
		car.throttle = float(car.linear_velocity.length() < 22.0)
		car.turn = taps.at(time) * float(time > 2.0)
	actor.push = func(car, time):
		if car.is_multiplayer_authority() and absf(time - 4.0) < 0.004:
			car.apply_central_impulse(car.basis.x * 2.0 * car.mass)
	var run = await play_with(["throttle", "turn"], scenario, 200.0)
	check_greater(following(run, 4.0, 5.0).worst_gap(), 0.1, "gap after the nudge")
	check_less(following(run, 6.0).gap(), 0.1, "gap")
	check_less(following(run, 6.0).angle(), 1.2, "angle")


func test_after_a_crash_at_half_the_servers_tick_rate_it_is_soon_back_in_its_place():
	for run_seed in 8:
		var scenario = Crashes.scenario("head_on", "steady", run_seed)
		scenario.serve()
		scenario.duration = scenario.impact_time + 4.5
		var run = Run.new(scenario, Replication.new(), 100.0, run_seed)
		run.stage.interleaved = true
		run.tick_rates[2] = 30.0
		add_child(run)
		await run.play()
		var figures = following(run, scenario.impact_time + 3.5, INF, 2, 1)
		check_less(figures.worst_gap(), 0.3, "gap from 3.5 s after the crash")
		run.free()


func test_a_step_function_is_as_exact_100_km_from_the_networks_origin():
	var run = trials.prepare(Trials.slalom(true))
	run.populated.connect(func(peer): peer.network.shift_origin(Vector3(-100_000, 0, -100_000)))
	await run.play()
	check_less(following(run, Trials.SETTLING).gap(), 0.001, "gap")
	var near = trials.prepare(Trials.slalom(true))
	await near.play()
	var apart = run.track(0).pose_at(9.0).origin.distance_to(near.track(0).pose_at(9.0).origin)
	check_less(apart, 0.01, "distance from the same flight near the origin")
