extends "res://kit_case.gd"
## The kit's own part in a race: its tracks, its keyboard driver, and a game's own vehicle.

const Circuit = preload("res://addons/vehicle_replica/test_kit/circuit.gd")
const Duels = preload("res://addons/vehicle_replica/test_kit/duels.gd")
const RaceFigures = preload("res://addons/vehicle_replica/test_kit/race_figures.gd")
const Races = preload("res://addons/vehicle_replica/test_kit/races.gd")
const Survey = preload("res://addons/vehicle_replica/test_kit/survey.gd")
const CAR = preload("res://support/tuner/car.tscn")
const TRUCK = preload("res://examples/trailer/truck.tscn")

const ENGINES = ["jolt"]
const DEADLINE = 120


## Opens the throttle, and never steers.
class BlindDriver:
	func drive(body, speed, _turn_rate):
		body.engine_force = 2000.0 if speed > 0.0 else 0.0
		body.brake = 0.0


## Takes on any speed at once, and never steers.
class Rocket:
	var most_gained = 0.0
	var most_shed = 0.0

	func drive(body, speed, _turn_rate):
		most_gained = maxf(most_gained, speed - body.linear_velocity.z)
		most_shed = maxf(most_shed, body.linear_velocity.z - speed)
		body.linear_velocity.z = speed


func test_no_replication_fails():
	var scenario = Races.scenario("oval", 1, 2)
	scenario.duration = Races.COUNTDOWN + 0.5
	check_greater(RaceFigures.new(await play(scenario, "none")).gap(), 100.0, "gap")


func test_the_autopilot_holds_a_turn_and_a_speed_by_tapping_keys():
	var survey = Survey.new()
	add_child(survey)
	var car = await survey.measure(CAR)
	var scenario = Scenario.new()
	scenario.duration = 6.0
	var actor = scenario.add_actor(car)
	var forces = {}
	var steering = []
	actor.start_velocity = Vector3.BACK * 15.0
	actor.drive = func(body, _time):
		car.driver.drive(body, 15.0, 0.2)
		forces[body.engine_force] = true
		steering.append(body.steering)
	var track = (await play(scenario, "")).track(0)
	check_equal(forces.size(), 2, "values of the throttle")
	check_greater(steering.count(0.0), 60, "ticks with no steering")
	check_less(absf(track.poses[-1].basis.get_euler().y - 0.2 * 6.0), 0.2, "error of the heading")
	check_less(absf(track.velocity(track.times.size() - 1).length() - 15.0), 0.6, "error of speed")


func test_a_circuit_closes_and_finds_its_own_places():
	for kind in Circuit.KINDS:
		var circuit = Circuit.new(kind, 0.5, 0.8)
		var longest = 0.0
		var worst = 0.0
		for along in ceili(circuit.length):
			var here = circuit.point(along, 0.0)
			longest = maxf(longest, here.distance_to(circuit.point(along + 1.0, 0.0)))
			var found = circuit.place(circuit.point(along, 1.0))
			worst = maxf(
				worst, circuit.point(found.x, found.y).distance_to(circuit.point(along, 1.0))
			)
		check_less(longest, 1.05, "longest step for a metre")
		check_less(worst, 0.2, "error of a place")


func test_a_games_own_car_is_raced_with_keys():
	var figures = await race(CAR, 2)
	check_less(figures.gap, 0.12, "gap")
	check_equal([figures.spins, figures.teleports], [0.0, 0.0], "spins and teleports")
	check_less(figures.clock_error, 1.0 / 60.0, "clock error")


func test_a_games_own_car_fights_each_kind_of_duel():
	for kind in ["door", "quarter", "tail"]:
		var figures = await duel(CAR, kind)
		check_less(figures.overlap, 0.15, kind + ": overlap")
		check_equal([figures.spins, figures.teleports], [0.0, 0.0], kind + ": spins and teleports")


func test_a_games_own_rival_does_not_brake_as_it_steers_back():
	var survey = Survey.new()
	add_child(survey)
	var car = await survey.measure(CAR)
	car.driver = Rocket.new()
	await play(Duels.scenario("quarter", 1, car), "")
	check_greater(car.driver.most_gained, 7.0, "speed that it is asked to gain")
	check_less(car.driver.most_shed, 2.0, "speed that it is asked to shed")


func test_overlap_goes_by_the_tractor_where_its_trailer_swings():
	var figures = await duel(TRUCK, "door")
	check_less(figures.overlap, 0.15, "overlap")


func test_a_duel_that_cannot_be_fought_is_refused():
	var exam = KitExam.new()
	add_child(exam)
	var problems = heard(exam.refused)
	vehicle_driver = BlindDriver.new()
	exam.take_settings(self)
	for kind in ["roof", "door"]:
		check(is_nan((await exam.duel(CAR, kind)).overlap), "it has figures")
	check_equal(problems.size(), 2, "refusals")
	check(
		"door, quarter, tail" in problems[0][0] and "never touch" in problems[1][0], str(problems)
	)


func test_a_tests_line_reaches_its_clients():
	var wired = await drive(CAR, "swerves")
	line = SimulatedLink.LINE_MOBILE
	var mobile = await drive(CAR, "swerves")
	check_greater(mobile.gap, wired.gap * 1.5, "gap on a mobile line")


func test_a_gap_that_holds_up_the_first_snapshot_is_not_measured_as_a_distance():
	line = SimulatedLink.LINE_MOBILE
	# The first to join is well into its line's pattern by the time that the car appears.
	peer_count = 8
	var stand_still = func(_body, _time): pass
	for each_seed in 6:
		run_seed = each_seed
		check_less((await drive_by(CAR, 4.0, stand_still)).worst_gap, 0.5, "largest gap")


func test_a_race_that_cannot_be_run_is_refused():
	var exam = KitExam.new()
	add_child(exam)
	var problems = heard(exam.refused)
	vehicle_driver = BlindDriver.new()
	exam.take_settings(self)
	for arguments in [[CAR, 1], [CAR, 17], [null, 6], [CAR, 2]]:
		check(is_nan((await exam.race(arguments[0], arguments[1])).spins), "it has figures")
	var causes = ["cars is 1", "cars is 17", "the scene is null", "even offline"]
	check_equal(problems.size(), causes.size(), "refusals")
	for index in problems.size():
		check(causes[index] in problems[index][0], problems[index][0])
