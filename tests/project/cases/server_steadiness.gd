extends "res://kit_case.gd"
## What could throw a driver's own vehicle about: walls, other vehicles, springs and getting out.

const Trials = preload("res://support/server_trials.gd")

var trials = Trials.new()
var scenario = Scenario.new()


func _ready():
	trials.round_trip_ms = 250.0
	scenario.duration = 9.0
	add_child(trials)


func add_driver(peer, place, heading):
	var actor = scenario.add_actor()
	actor.authority = peer
	actor.served = true
	actor.start = Props.standing(place, heading)
	actor.drive = func(body, time): body.set("engine_force", 3000.0 if time > 2.0 else 0.0)
	return actor


## Started, with boxes that a step function drives ahead.
func start_sledges():
	for actor in scenario.actors:
		actor.build = Props.crate.bind(Props.CAR_SIZE, 1200.0)
	var run = trials.prepare(scenario)
	await run.start()
	for replica in run.find_children("*", "VehicleReplica", true, false):
		replica.step_function = func(state, _controls, delta):
			var thrust = state.transform.basis.z * 8.0 - state.linear_velocity * 0.4
			state.linear_velocity += thrust * delta
			state.transform.origin += state.linear_velocity * delta
			return state
	return run


func test_a_car_at_full_throttle_stays_at_a_slanting_wall():
	add_driver(2, Vector2.ZERO, 0.0)
	var place = Transform3D(Basis(Vector3.UP, 0.4), Vector3(0, 2, 6))
	scenario.scenery.append(Props.block.bind(Vector3(200, 4, 2), place))
	var run = trials.prepare(scenario)
	await run.play()
	check(not run.track(0).touches.is_empty(), "it has not reached the wall")
	check_less(following(run, 4.0).worst_gap(), 0.15, "largest gap")


func test_two_vehicles_with_a_step_function_push_nose_to_nose():
	add_driver(2, Vector2.ZERO, 0.0)
	add_driver(3, Vector2(0, 5), PI)
	var run = await start_sledges()
	await seconds(9.0)
	check_less(run.body(0).linear_velocity.length(), 0.3, "the server's speed")
	check_less(following(run, 4.0).worst_gap(), 0.6, "largest gap")


func test_a_vehicle_with_a_step_function_goes_on_when_its_driver_leaves():
	add_driver(2, Vector2.ZERO, 0.0)
	var run = await start_sledges()
	await seconds(6.0)
	run.replica(0, 2).leave_driver_seat()
	var speeds = []
	for _tick in 60:
		var before = run.body(0, 2).position.z
		await ticks(1)
		speeds.append((run.body(0, 2).position.z - before) * 60.0)
	check_greater(speeds.min(), 0.3 * speeds[0], "lowest speed")


func test_a_softly_sprung_car_that_is_dropped_comes_to_rest():
	var actor = add_driver(2, Vector2.ZERO, 0.0)
	actor.drive = Callable()
	actor.build = func():
		var car = Props.vehicle()
		for wheel in car.find_children("*", "VehicleWheel3D", false, false):
			wheel.damping_compression = 0.8
			wheel.damping_relaxation = 0.9
		return car
	var run = trials.prepare(scenario)
	await run.start()
	for peer in [2, 1]:
		await seconds(2.0)
		run.body(0, peer).position.y += 1.0
		await seconds(4.0)
		check_less(top_speed(run.track(0, 2), run.elapsed() - 0.5), 0.3, "speed at the end")
