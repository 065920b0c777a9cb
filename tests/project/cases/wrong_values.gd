extends "res://online_case.gd"
## Values and settings that are wrong get one message, and the others still arrive right.

## Two ticks in each frame.
const FPS = 30


class Part:
	extends Node
	var text = ""


func _ready():
	new_game()


func add_part(id, label):
	var part = Part.new()
	part.name = label
	game.car("Car", id).add_child(part)


func texts(label, ids = [1, 3]):
	return ids.map(func(id): return game.car("Car", id).get_node(label).text)


func car_with_parts():
	await game.gather([1, 2, 3])
	spawn_gadget("Car", 2, ["Tag:text", "Livery:text"])
	for id in game.peers:
		add_part(id, "Tag")
		add_part(id, "Livery")
	game.car("Car", 2).get_node("Tag").text = "ada"
	await seconds(1.5)


func test_a_value_lands_in_its_own_property_whichever_nodes_are_missing():
	await car_with_parts()
	game.car("Car", 2).get_node("Tag").free()
	game.car("Car", 1).get_node("Livery").free()
	await seconds(5.0)
	game.car("Car", 2).get_node("Livery").text = "blue"
	await seconds(1.0)
	check_equal([texts("Tag"), texts("Livery", [3])], [["ada", "ada"], ["blue"]], "texts")
	add_part(1, "Livery")
	await seconds(5.0)
	check_equal([texts("Livery"), game.violations], [["blue", "blue"], []], "texts, violations")


func test_lists_that_differ_are_reported_and_mix_nothing_up():
	expect_message("its authority sends a reliable property that this peer does not list")
	await car_with_parts()
	game.replica("Car", 3).synced_properties.remove_at(0)
	await seconds(0.5)
	game.car("Car", 2).get_node("Tag").text = "grace"
	game.car("Car", 2).get_node("Livery").text = "blue"
	await seconds(4.0)
	check_equal([texts("Tag"), texts("Livery")], [["grace", "ada"], ["blue", "blue"]], "texts")


func test_a_value_waits_for_a_list_that_is_set_up_a_moment_later():
	await game.gather([1, 2, 3])
	spawn_gadget("Car", 2, [])
	game.car("Car", 2).livery = "blue"
	for id in [2, 1, 3]:
		game.replica("Car", id).synced_properties.append(Game.synced("livery", true))
		await seconds(1.0)
	await seconds(3.0)
	check_equal(
		game.each(func(id): return game.car("Car", id).livery), ["blue", "blue", "blue"], "liveries"
	)


func test_every_car_sends_its_reliable_values_at_two_ticks_a_frame():
	await game.gather([1, 2])
	for index in 16:
		spawn_gadget(str(index), 2, ["livery"], [], Vector2(index * 5, 0))
	await seconds(1.0)
	for index in 16:
		game.car(str(index), 2).livery = "blue"
	await seconds(1.0)
	check(range(16).all(func(it): return game.car(str(it), 1).livery == "blue"), "all must arrive")


func test_an_untyped_number_arrives_as_what_it_is():
	await game.gather([1, 2])
	for mode in [VehicleReplica.DRIVER, VehicleReplica.SERVER]:
		var label = str(mode)
		spawn_gadget(label, 2, ["gear"], ["steer"], Vector2(mode * 9, 0))
		game.each(func(id): game.replica(label, id).authority_mode = mode)
		for value in [0, 0.25, -1, 1.0, 0]:
			game.car(label, 2).steer = value
			game.car(label, 1 if mode else 2).gear = value
			await seconds(5.0)
			var arrived = [game.car(label, 1).steer, game.car(label, 2 if mode else 1).gear]
			check_equal(
				var_to_str(arrived), var_to_str([value, value]), "a control and a reliable value"
			)


func test_a_value_that_changes_its_type_or_is_not_finite_is_reported_once():
	expect_message('"aim" is not sent: it has changed its type from Vector3 to Vector2')
	expect_message('"livery" is not sent: it has changed its type from String to int')
	expect_message('"loop" is not sent: its arrays and dictionaries are nested more than 16 deep')
	expect_message('"steer" is not sent: it is NAN or INF')
	expect_message('"stats" is not sent: it holds a number that is NAN or INF')
	await game.gather([1, 2])
	spawn_gadget("Car", 2, ["livery", "stats", "loop"], ["aim", "steer", "gear"])
	await seconds(1.0)
	var car = game.car("Car", 2)
	car.aim = Vector2.ONE
	car.livery = 7
	car.steer = NAN
	car.stats = {"lap": [Vector2(NAN, 0)]}
	car.gear = 1
	car.loop.append(car.loop)
	await seconds(10.0)
	car.loop.clear()
	car = game.car("Car", 1)
	check_equal(
		[car.aim, car.livery, car.steer, car.stats, car.gear],
		[Vector3.ZERO, "", 0.0, {}, 1],
		"values"
	)
	check_equal(game.violations, [], "violations")


## GodotPhysics3D logs each step in which a body's spin is NaN.
func expect_spins(count):
	if not is_jolt():
		for _spin in count:
			expect_message("The axis Vector3 (nan, nan, nan) must be normalized")


func test_a_replica_that_a_script_fills_with_nan_is_put_back():
	await game.gather([1, 2])
	var mistakes = {
		"Force": func(car): car.apply_central_force(Vector3(NAN, 0, 0)),
		"Torque": func(car): car.apply_torque(Vector3(0, INF, 0)),
		"Impulse": func(car): car.apply_impulse(Vector3(NAN, NAN, NAN), Vector3.RIGHT),
	}
	expect_spins(10)
	for label in mistakes:
		expect_message(
			"a script has given this replica's body a force, velocity or position that is NAN"
		)
		game.spawn(label, 2, Vector2(game.time * 5.0, 0), 10.0)
		await seconds(1.0)
		# In each phase of the slower looks at a body, and with no snapshots coming.
		for outage in [0.0, 0.0, 0.0, 0.0, 1.5]:
			game.link.black_out(outage)
			await seconds(outage * 0.8)
			mistakes[label].call(game.car(label, 1))
			await ticks(5)
			check(game.car(label, 1).transform.is_finite(), "it must be finite")
		await seconds(2.0)
		check_less(spread(label, 2), 0.3, "gap after a bad " + label)
		check(game.car(label, 1).get_child(1).transform.is_finite(), "so must its wheels")


func test_a_trailer_is_put_back_with_it():
	expect_message("a script has given this replica's body")
	expect_spins(2)
	await game.gather([1, 2])
	game.spawn("Car", 2, Vector2.ZERO, 10.0)
	for id in game.peers:
		game.hitch_trailer("Car", id)
	await seconds(1.0)
	game.car("Car", 1).apply_central_force(Vector3(NAN, 0, 0))
	await seconds(1.0)
	game.replica("Car", 1).assign_driver(1)
	await seconds(1.0)
	check_less(spread("Car", 1) + spread("Trailer", 1), 0.5, "gaps")


func test_settings_that_make_no_sense_are_reported_once():
	expect_message("authority_mode is 9, so DRIVER is used")
	expect_message("integration is -1, so AUTOMATIC is used")
	expect_message("expected_top_speed is NaN, so 70 is used")
	expect_message("it goes too fast")
	await game.gather([1, 2])
	game.spawn("Car", 2, Vector2(0, -900), 130.0)
	game.replica("Car", 1).authority_mode = 9
	game.replica("Car", 1).integration = -1
	game.replica("Car", 1).expected_top_speed = NAN
	await seconds(6.0)
	check_less(spread("Car", 2), 3.0, "gap")


func test_a_broken_validator_is_the_hosts_fault():
	expect_message("its property_validator takes other arguments than it is given")
	expect_message("its teleport_validator has returned no bool")
	await game.gather([1, 2])
	game.network(1).property_validator = func(_value): return true
	game.network(1).teleport_validator = func(_peer, _replica, _to): pass
	spawn_gadget("Car", 2, ["livery"])
	for attempt in 3:
		await seconds(1.0)
		game.car("Car", 2).livery = str(attempt)
		game.replica("Car", 2).teleport(Props.standing(Vector2(attempt * 100, 0), 0.0))
	await seconds(1.0)
	check_equal([game.car("Car", 1).livery, game.violations], ["", []], "livery, violations")
