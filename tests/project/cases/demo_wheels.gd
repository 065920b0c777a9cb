extends "res://kit_case.gd"
## The demo's wheels, skid marks and smoke, on a car's authority and on its replica.

## A tick, after the looks have had theirs.
signal drawn_once

const RoadCar = preload("res://demo/driving/road_car.gd")
const Driver = preload("res://demo/driving/driver.gd")
const VehicleLook = preload("res://demo/looks/vehicle_look.gd")
const FRONT = 0
const REAR = 2

var run
var driver


func test_rolling_turns_the_wheels_and_leaves_nothing():
	await open(10.0)
	await seconds(1.0)
	for peer in [1, 2]:
		var seen = await watch(peer, REAR, 0.3)
		check_less(absf(seen.rim_speed - seen.speed), 1.0, "rim against ground on %d" % peer)
		check_greater(seen.speed, 5.0, "speed on %d" % peer)
		check_equal([seen.marks, seen.smoke], [0, 0.0], "marks and smoke on %d" % peer)


func test_a_burn_out_spins_marks_and_smokes_at_the_rear():
	await open(0.0)
	driver.burning_out = true
	await seconds(0.4)
	for peer in [2, 1]:
		var seen = await watch(peer, REAR, 0.3)
		check_greater(seen.rim_speed - seen.speed, 3.0, "rim over ground on %d" % peer)
		check_greater(seen.marks, 1, "marks on %d" % peer)
		check_greater(seen.smoke, 0.9, "share of ticks with smoke on %d" % peer)
		check_equal(look(peer, FRONT).marks.drawn, 0, "marks at the front on %d" % peer)


func test_a_lock_up_stops_the_wheels_of_a_moving_car():
	await open(35.0)
	driver.braking = true
	await seconds(0.45)
	for peer in [2, 1]:
		var seen = await watch(peer, FRONT, 0.15)
		check_greater(seen.speed, 5.0, "speed on %d" % peer)
		check_less(absf(seen.rim_speed), 0.5, "rim speed on %d" % peer)
		check_greater(seen.marks, 4, "marks on %d" % peer)
		check_greater(seen.smoke, 0.9, "share of ticks with smoke on %d" % peer)


func test_the_effects_show_the_authoritys_skid_and_not_the_replicas_own():
	await open(0.0)
	# On these tyres, the replica's own physics never skids.
	run.body(0, 2).get_node("Tyres").free()
	for wheel in run.body(0, 2).find_children("*", "VehicleWheel3D", false, false):
		wheel.wheel_friction_slip = 100.0
	driver.burning_out = true
	await seconds(0.6)
	var shown = run.replica(0, 2).get_wheel(REAR).skid
	check_greater(shown, 0.3, "skid on the replica")
	check_less(absf(shown - run.replica(0).get_wheel(REAR).skid), 0.15, "against the authority")
	check(look(2, REAR).smoke.emitting, "the replica does not smoke")


func _physics_process(_delta):
	drawn_once.emit()


func open(speed):
	process_physics_priority = 10
	var scenario = Scenario.new()
	var actor = scenario.add_actor()
	actor.build = RoadCar.build
	actor.start_velocity = Vector3.BACK * speed
	run = prepare(scenario)
	await run.start()
	await seconds(0.7)
	for peer in [1, 2]:
		var paint = Color.RED
		run.body(0, peer).add_child(VehicleLook.new(run.replica(0, peer), "car", actor.size, paint))
	driver = Driver.new(run.body(0), run.replica(0))
	add_child(driver)


func look(peer, wheel):
	return run.body(0, peer).get_node("Look").wheels[wheel]


## What is drawn of a wheel for a while. In every tick, that must be just what get_wheel says.
func watch(peer, wheel, duration):
	var drawn = look(peer, wheel)
	var count = roundi(duration * 60.0)
	var seen = {"marks": -drawn.marks.drawn, "smoke": 0.0, "rim_speed": 0.0, "speed": 0.0}
	var mismatch = 0.0
	await drawn_once
	for _tick in count:
		var angle = drawn.angle
		await drawn_once
		var state = run.replica(0, peer).get_wheel(wheel)
		var spin = (drawn.angle - angle) * 60.0
		mismatch = maxf(mismatch, absf(spin - state.spin) + absf(drawn.skid - state.skid))
		seen.rim_speed += spin * Props.WHEEL_RADIUS / count
		seen.speed += run.body(0, peer).linear_velocity.length() / count
		seen.smoke += float(drawn.smoke.emitting) / count
	seen.marks += drawn.marks.drawn
	check_less(mismatch, 0.001, "effects against get_wheel on %d" % peer)
	return seen
