extends "res://online_case.gd"
## Controls that keep their value with nobody at them.


class Lorry:
	extends RigidBody3D

	var throttle = 0.0
	var lever = 0.0

	func _init():
		add_child(Props.box_shape(Vector3.ONE))


func each(label, property):
	return game.each(func(id): return snappedf(game.car(label, id).get(property), 0.1))


func test_a_car_keeps_its_brake_when_its_driver_gets_out_or_goes():
	for equip in [null, Game.serve]:
		new_game()
		game.prepare = func(peer): peer.network.keep_authority_time = 0.5
		await game.gather([1, 2, 3, 4])
		for id in [2, 4]:
			game.spawn("Car%d" % id, id, Vector2(id * 5.0, 0.0), 0.0, Props.racer, equip)
		await seconds(1.0)
		for id in [2, 4]:
			game.car("Car%d" % id, id).brake = 20.0
			game.car("Car%d" % id, id).steering = 0.2
		await seconds(1.0)
		game.replica("Car2", 2).leave_driver_seat()
		game.leave(4)
		await seconds(2.0)
		for label in ["Car2", "Car4"]:
			check_equal(game.car(label, 3).get_multiplayer_authority(), 1, "authority")
			check_equal(each(label, "brake"), [20.0, 20.0, 20.0], "brakes")
			check_equal(each(label, "steering"), [0.0, 0.0, 0.0], "steering")


func test_a_brake_that_is_set_before_the_spawn_stays():
	new_game()
	await game.gather([1, 2, 3])
	game.spawn("Car", 2, Vector2.ZERO, 0.0, Props.racer, func(it): it.get_parent().brake = 20.0)
	await seconds(1.5)
	check_equal(each("Car", "brake"), [20.0, 20.0, 20.0], "brakes")


func test_a_held_control_outlasts_a_silence_and_the_driver():
	for mode in [VehicleReplica.DRIVER, VehicleReplica.SERVER]:
		new_game()
		await game.gather([1, 2, 3])
		var equip = func(replica):
			replica.authority_mode = mode
			replica.controls.assign(["throttle", "lever"].map(Game.synced))
			replica.controls[1].held = true
		game.spawn("Lorry", 2, Vector2.ZERO, 40.0, Lorry.new, equip)
		await seconds(1.0)
		game.car("Lorry", 2).throttle = 1.0
		game.car("Lorry", 2).lever = 0.5
		await seconds(0.5)
		game.stall(2, true)
		await seconds(1.0)
		check_equal(each("Lorry", "throttle"), [0.0, 1.0, 0.0], "throttles in a silence")
		check_equal(each("Lorry", "lever"), [0.5, 0.5, 0.5], "levers in it")
		game.leave(2)
		await seconds(1.0)
		check_equal(each("Lorry", "lever"), [0.5, 0.5], "levers with no driver")
