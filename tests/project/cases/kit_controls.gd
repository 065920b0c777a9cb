extends "res://kit_case.gd"
## How the kit finds a vehicle's throttle, and what it makes of a kart.

const Exam = preload("res://addons/vehicle_replica/test_kit/exam.gd")
const Kart = preload("res://examples/kart/kart.tscn")
const StubbornKart = preload("res://support/kart.gd")
const Survey = preload("res://addons/vehicle_replica/test_kit/survey.gd")


## Each gear gives another 7 m/s, and both boosts push harder than the engine.
class Sports:
	extends VehicleBody3D

	var nitro = 0.0
	var kick = false
	var pedal = 0.0
	var turn = 0.0
	var gear = 1

	func _physics_process(_delta):
		engine_force = pedal * 2000.0 * float(linear_velocity.length() < gear * 7.0)
		steering = turn * 0.4
		constant_force = global_basis.z * 20000.0 * (nitro + float(kick))


class Crawler:
	extends Sports

	func _init():
		gear = 0.4


func pack(body, controls = [], script = null):
	var replica = VehicleReplica.new()
	for path in controls:
		var control = SyncedProperty.new()
		control.path = path
		control.max_value = 6.0 if path == "gear" else 1.0
		replica.controls.append(control)
	body.add_child(replica)
	for child in body.get_children():
		child.owner = body
	if script:
		body.set_script(script)
	return packed(body)


func measure(scene):
	var survey = Survey.new()
	add_child(survey)
	return await survey.measure(scene)


func test_a_boost_is_not_taken_for_the_throttle_and_a_manual_gearbox_is_put_in_gear():
	var car = await measure(pack(Props.racer(), ["nitro", "kick", "gear", "pedal", "turn"], Sports))
	var expected = "driven by pedal as the throttle, turn as the steering, with gear at 4"
	check_equal(str(car.driver), expected, "driver")


func test_an_arcade_car_with_much_drag_gets_the_engine_that_it_needs():
	var body = Props.racer()
	body.linear_damp = 6.0
	var car = await measure(pack(body))
	check_equal(car.problem, "", "problem")
	check_greater(car.driver.thrust, 1.0, "thrust")


func test_a_race_at_a_crawl_is_said_to_prove_nothing():
	var exam = Exam.new()
	add_child(exam)
	var problems = heard(exam.refused)
	exam.take_settings(self)
	var figures = await exam.race(pack(Props.racer(), ["pedal", "turn"], Crawler), 2)
	check(is_nan(figures.gap), "it has figures")
	check("a race that slow proves nothing" in str(problems), str(problems))


func test_a_kart_is_driven_crashed_and_made_to_duel():
	check_less((await drive(Kart, "taps")).gap, 0.05, "gap")
	for kind in ["t_bone", "parked"]:
		var figures = await crash(Kart, kind)
		check_less(figures.outcome_error, 0.2, "outcome error")
		check_less(figures.overlap, 0.1, "overlap")
	check_less((await duel(Kart, "door")).overlap, 0.1, "overlap in a duel")


func test_a_kart_that_turns_back_to_its_own_heading_is_told_what_to_reset():
	var scene = pack(CharacterBody3D.new(), ["speed", "turn"], StubbornKart)
	var problem = (await measure(scene)).problem
	check("On teleported, set its heading from its rotation" in problem, problem)
