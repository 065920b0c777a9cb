extends "res://online_case.gd"
## Values beyond their range, and values in the wrong list.

const ENGINES = ["jolt"]


## Its gearbox shifts by itself, a little sooner on the driver's peer than on the server.
class Automatic:
	extends RigidBody3D

	var throttle = 0.0
	var revs = 0.0
	var gear = 1
	var lights = 0

	func _init():
		add_child(Props.box_shape(Vector3.ONE))

	func _physics_process(delta):
		revs += throttle * delta
		if revs > (1.0 if is_multiplayer_authority() else 0.8):
			revs = 0.0
			gear += 1


func start(make, equip):
	new_game()
	await game.gather([1, 2, 3])
	game.spawn("Car", 2, Vector2.ZERO, 0.0, make, equip)
	await seconds(1.0)


func test_a_synced_property_with_no_range_arrives_whole():
	var list = func(it): it.synced_properties.assign(["gear", "steer", "aim"].map(Game.synced))
	await start(Gadget.make, list)
	var real = game.car("Car", 2)
	real.gear = 250000
	real.steer = -7200.25
	real.aim = Vector3(-30.0, 0.5, 4000.0)
	await seconds(1.0)
	var shown = game.car("Car", 3)
	check_equal(shown.gear, 250000, "gear")
	check_less(absf(shown.steer - real.steer) + shown.aim.distance_to(real.aim), 0.01, "errors")


func test_each_value_that_is_clamped_is_named_once():
	var list = func(replica):
		replica.controls.append(Game.synced("steer"))
		replica.synced_properties.assign(["gear", "aim"].map(Game.synced))
		replica.synced_properties[0].max_value = 3.0
		replica.synced_properties[1].min_value = -PI
		replica.synced_properties[1].max_value = PI
		replica.synced_properties[1].interpolation = SyncedProperty.INTERPOLATION_ANGLE
	await start(Gadget.make, list)
	expect_message('"gear" is 4, but is clamped to -1 to 3. Widen')
	expect_message('"steer" is 2.5, but is clamped to -1 to 1')
	for gear in [4, 5]:
		game.car("Car", 2).gear = gear
		game.car("Car", 2).steer = 2.5
		game.car("Car", 2).aim.y = 10.0
		await seconds(1.0)
	check_equal([game.car("Car", 3).gear, game.car("Car", 3).steer], [3, 1.0], "values")


func test_a_driver_is_told_of_a_synced_property_that_only_it_changes():
	var list = func(replica):
		replica.authority_mode = VehicleReplica.SERVER
		replica.controls.append(Game.synced("throttle"))
		replica.synced_properties.assign(["revs", "gear", "lights"].map(Game.synced))
	await start(Automatic.new, list)
	expect_message('"lights" is changed on the driver\'s peer and never on the server')
	game.car("Car", 2).throttle = 1.0
	for _press in 3:
		game.car("Car", 2).lights = 1
		await seconds(1.5)
	check_greater(game.car("Car", 1).gear, 3, "the server's gear")
	check_equal(game.car("Car", 2).lights, 0, "the driver's lights")
