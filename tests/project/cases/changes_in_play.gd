extends "res://online_case.gd"
## Wheels and nodes that come and go, bodies switched off or frozen, and getting out at speed.

const PEDESTRIAN = preload("res://addons/vehicle_replica/presets/pedestrian.tres")


func start(round_trip = 100.0):
	new_game(round_trip)
	await game.gather([1, 2, 3])


static func add_lamp(car, label):
	var lamp = OmniLight3D.new()
	lamp.name = label
	car.add_child(lamp)


## The ticks, in `duration`, in which a replica has other steering than 0.2.
func ticks_astray(duration):
	var astray = 0
	for _tick in duration * 60:
		await ticks(1)
		astray += int([1, 3].any(func(id): return absf(game.car("Car", id).steering - 0.2) > 0.01))
	return astray


func test_a_wheel_is_torn_off_and_put_back_on_each_peer_in_its_own_time():
	await start()
	game.spawn("Car", 2, Vector2.ZERO, 8.0)
	game.car("Car", 2).steering = 0.2
	game.car("Car", 2).engine_force = 600.0
	await seconds(1.0)
	var spares = {}
	for id in [2, 1, 3]:
		var wheel = game.car("Car", id).find_children("*", "VehicleWheel3D", false, false)[3]
		spares[id] = wheel.duplicate()
		wheel.free()
		check_equal(await ticks_astray(1.2), 0, "ticks with no controls")
		check(game.replica("Car", id).get_wheel(3) == null, "the wheel is still there")
		check(game.replica("Car", 3).get_wheel(0) != null, "another wheel has gone")
	for id in [3, 2, 1]:
		game.car("Car", id).add_child(spares[id])
		check(game.replica("Car", id).get_wheel(3) != null, "the wheel is not back")
		check_equal(await ticks_astray(1.2), 0, "ticks with no controls")


func test_a_listed_node_goes_and_comes_back_and_the_rest_arrive_meanwhile():
	await start()
	var make = func():
		var car = Props.racer()
		add_lamp(car, "Front")
		add_lamp(car, "Rear")
		return car
	var equip = func(replica):
		replica.synced_properties.assign(
			["Front:light_energy", "Rear:light_energy"].map(Game.synced)
		)
	game.spawn("Car", 2, Vector2.ZERO, 8.0, make, equip)
	var lamp = func(label, id): return game.car("Car", id).get_node(label)
	var error = func(label, id, energy): return absf(lamp.call(label, id).light_energy - energy)
	lamp.call("Front", 2).light_energy = 0.7
	await seconds(1.0)
	for id in [2, 1]:
		lamp.call("Front", id).free()
	lamp.call("Rear", 2).light_energy = 0.3
	await seconds(6.0)
	check_less(error.call("Rear", 1, 0.3) + error.call("Rear", 3, 0.3), 0.02, "error of the other")
	check_less(error.call("Front", 3, 0.7), 0.02, "change where the lamp is left")
	for id in [2, 1]:
		add_lamp(game.car("Car", id), "Front")
	lamp.call("Front", 2).light_energy = 0.5
	await seconds(1.0)
	check_less(error.call("Front", 1, 0.5) + error.call("Front", 3, 0.5), 0.02, "error once back")


func test_a_teleport_by_anyone_moves_a_body_that_is_switched_off_or_frozen():
	await start()
	game.spawn("Car", 2)
	await seconds(1.0)
	var spot = Vector2.ZERO
	for state in [["process_mode", PROCESS_MODE_DISABLED], ["freeze", true], ["visible", false]]:
		for caller in [2, 1]:
			var before = game.car("Car", 1).get(state[0])
			game.each(func(id): game.car("Car", id).set(state[0], state[1]))
			await seconds(0.3)
			spot.x += 20.0
			var place = Props.standing(spot, 1.0)
			game.replica("Car", caller).teleport(place)
			for is_back_on in [false, true]:
				await seconds(0.7)
				var gaps = game.each(
					func(id): return game.car("Car", id).position.distance_to(place.origin)
				)
				check(
					gaps.max() < 0.1,
					"%s by %d, on again %s: %s" % [state, caller, is_back_on, gaps]
				)
				game.each(func(id): game.car("Car", id).set(state[0], before))


func test_a_wreck_that_was_switched_off_at_speed_stands_where_it_is_teleported_to():
	for is_frozen in [false, true]:
		await start()
		game.spawn("Car", 2, Vector2.ZERO, 15.0)
		await seconds(1.0)
		var switch = func(id, is_on):
			game.car("Car", id).process_mode = (
				PROCESS_MODE_INHERIT if is_on else PROCESS_MODE_DISABLED
			)
			game.car("Car", id).freeze = is_frozen and not is_on
		game.each(switch.bind(false))
		await seconds(0.5)
		game.replica("Car", 1).teleport(Props.standing(Vector2(20.0, 0.0), 0.0))
		await seconds(0.5)
		game.each(switch.bind(true))
		await seconds(1.0)
		for id in game.peers:
			check_less(absf(game.car("Car", id).position.z), 0.1, "distance rolled")


func test_a_passenger_whose_carrier_is_freed_flies_on_from_its_seat():
	await start()
	game.spawn("Car", 2, Vector2(0.0, 100.0), 25.0)
	var make = Props.crate.bind(Vector3.ONE * 0.5, 80.0)
	game.spawn("Person", 3, Vector2(10.0, 100.0), 0.0, make, func(it): it.profile = PEDESTRIAN)
	await seconds(1.0)
	game.car("Person", 3).position = game.car("Car", 3).to_global(Vector3(0.4, 0.5, 0.0))
	game.replica("Person", 3).carrier = game.replica("Car", 3)
	await seconds(1.5)
	var from = game.car("Person", 3).position.z
	game.each(func(id): game.car("Car", id).queue_free())
	var gap = 0.0
	for _tick in 30:
		await ticks(1)
		for person in game.each(func(id): return game.car("Person", id)):
			if person.visible:
				gap = maxf(gap, person.position.distance_to(game.car("Person", 3).position))
	check_less(gap, 6.0, "gap")
	check_greater(game.car("Person", 3).position.z - from, 9.0, "distance flown")


func test_a_frozen_body_that_a_script_moves_is_followed_like_a_driven_one():
	for is_frozen_everywhere in [false, true]:
		var scenario = Scenario.new()
		scenario.duration = 6.0
		scenario.add_actor().drive = func(body, time):
			var turn = Basis(Vector3.UP, maxf(time - 1.0, 0.0) * 0.4)
			body.transform = Transform3D(turn, turn * Vector3(-40.0, 1.5, 0.0))
		scenario.rules.append(
			func(bodies, _time):
				bodies[0].freeze = is_frozen_everywhere or bodies[0].is_multiplayer_authority()
		)
		var run = await play(scenario)
		check_less(following(run, 2.5).gap(), 0.05, "gap")
		check_less(following(run, 2.5).ripple(), 0.5, "ripple")
		run.free()


func test_getting_out_at_speed_is_continuous_and_leaves_the_car_alone():
	for round_trip in [100.0, 250.0]:
		await start(round_trip)
		game.spawn("Car", 2, Vector2.ZERO, 25.0)
		var make = func():
			var body = CharacterBody3D.new()
			body.add_child(Props.box_shape(Vector3(0.5, 1.4, 0.5)))
			return body
		game.spawn("Person", 3, Vector2(10.0, 0.0), 0.0, make, func(it): it.profile = PEDESTRIAN)
		await seconds(1.0)
		var person = game.car("Person", 3)
		person.position = game.car("Car", 3).to_global(Vector3(0.4, 0.2, 0.0))
		game.replica("Person", 3).carrier = game.replica("Car", 3)
		await seconds(1.5)
		game.replica("Person", 3).carrier = null
		person.position = game.car("Car", 3).to_global(Vector3(0.0, 0.2, -2.8))
		person.velocity = game.car("Car", 3).linear_velocity
		var paths = {1: [], 2: []}
		for _tick in 80:
			person.velocity = person.velocity.move_toward(Vector3.ZERO, 15.0 / 60.0)
			person.move_and_slide()
			await ticks(1)
			for id in paths:
				paths[id].append(game.car("Person", id).position.z)
		for path in paths.values():
			var speeds = range(1, 80).map(func(at): return (path[at] - path[at - 1]) * 60.0)
			check_greater(speeds.min(), 2.0, "least speed at %d ms" % round_trip)
			check_less(speeds.max(), 30.0, "largest speed")
		check_less(
			absf(game.car("Car", 2).linear_velocity.z - 25.0), 0.3, "the car's change of speed"
		)


func test_visibility_that_the_game_sets_as_it_spawns_is_kept():
	await start()
	game.spawn(
		"InReady",
		2,
		Vector2.ZERO,
		0.0,
		Props.racer,
		func(it): it.get_parent().ready.connect(it.get_parent().hide)
	)
	game.spawn("AfterAdding", 2, Vector2(10.0, 0.0))
	game.each(func(id): game.car("AfterAdding", id).hide())
	game.spawn("Plain", 2, Vector2(20.0, 0.0))
	var is_drawn = add_mesh(game.car("Plain", 3))
	await get_tree().process_frame
	check(not is_drawn.call(), "a replica with no pose is drawn")
	await seconds(1.0)
	var visible = ["InReady", "AfterAdding", "Plain"].map(
		func(label): return game.car(label, 3).visible
	)
	check_equal(visible, [false, false, true], "visible")


func test_hiding_and_showing_are_kept_while_a_new_replica_waits_for_its_pose():
	for calls in [["hide"], ["hide", "show"], ["show", "hide"], []]:
		for wait in [1, 3, 25]:
			await start()
			game.link.black_out(1.5)
			game.spawn("Car", 2)
			var is_drawn = add_mesh(game.car("Car", 3))
			for method in calls:
				await ticks(wait)
				game.car("Car", 3).call(method)
			await ticks(1)
			check(not is_drawn.call(), "it is drawn with no pose")
			await seconds(3.0)
			var is_wanted = calls.is_empty() or calls[-1] == "show"
			var seen = [game.car("Car", 3).visible, is_drawn.call()]
			check_equal(seen, [is_wanted, is_wanted], "after %s, %d ticks apart" % [calls, wait])


func test_a_late_joiner_keeps_a_car_hidden_whose_visibility_is_listed():
	new_game()
	await game.gather([1, 2])
	var equip = func(replica): replica.synced_properties.append(Game.synced("visible", true))
	game.spawn("Car", 2, Vector2.ZERO, 0.0, Props.racer, equip)
	game.car("Car", 2).hide()
	await seconds(1.0)
	game.join(3)
	game.spawn_on(3, "Car", 2, Vector2(50.0, 0.0), 0.0, Props.racer, equip)
	await seconds(2.0)
	check_less(spread("Car", 2), 0.05, "gap")
	check(not game.car("Car", 3).visible, "it is shown")
