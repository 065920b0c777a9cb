extends "res://kit_case.gd"

const Painted = preload("res://support/painted_car.gd")


## A painted car that peer 2 drives, by peer.
func painted_cars():
	var stage = Stage.new()
	add_child(stage)
	var cars = {}
	for id in [1, 2, 3]:
		cars[id] = Painted.new_car()
		cars[id].name = "Car"
		cars[id].position.y = 0.8
		cars[id].set_multiplayer_authority(2)
		stage.add_peer(id).add_child(Props.ground())
		stage.peers[id].add_child(cars[id])
	await seconds(2.0)
	return cars


func test_wheels_roll_burn_out_lock_and_leave_the_ground_on_the_replica():
	var drive = Drives.cruise(20.0)
	var run = prepare(drive)
	await run.start()
	await seconds(2.0)
	var shown = run.replica(0, 2)
	var rolling = shown.get_wheel(2)
	check_less(
		absf(rolling.spin * Props.WHEEL_RADIUS - 20.0), 0.2, "the tread's speed off 20 m/s by"
	)
	check(rolling.in_contact and rolling.skid == 0.0, "it must grip")
	check_less(absf(rolling.suspension_travel - 0.06), 0.015, "travel off the sag by")
	check_equal([shown.get_wheel(4), shown.get_wheel(-1)], [null, null], "wheels that do not exist")
	# The replica's own tyres never slip, so all that follows must have come over the link.
	for wheel in run.body(0, 2).get_children().slice(1, 5):
		wheel.wheel_friction_slip = 100.0
	drive.actors[0].drive = func(car, _time): car.engine_force = 30000.0
	await seconds(0.4)
	check_greater(shown.get_wheel(2).spin, shown.get_wheel(0).spin + 30.0, "spin in a burn-out")
	check_less(absf(shown.get_wheel(2).skid - run.replica(0).get_wheel(2).skid), 0.2, "skid off by")
	drive.actors[0].drive = func(car, _time):
		car.engine_force = 0.0
		car.brake = 75.0
	await seconds(0.4)
	check_greater(run.body(0, 2).linear_velocity.length(), 10.0, "speed")
	check(shown.get_wheel(2).spin == 0.0 and shown.get_wheel(2).skid > 0.1, "it must be locked")
	run.body(0).linear_velocity.y = 8.0
	await seconds(0.4)
	check(not shown.get_wheel(0).in_contact, "it must be in the air")
	check_less(shown.get_wheel(0).suspension_travel, 0.01, "travel in the air")


func test_a_single_change_arrives_despite_heavy_loss():
	var cars = await painted_cars()
	cars[2].get_parent().get_parent().link.loss = 0.4
	cars[2].gear = 4
	cars[2].lights = Color(1.0, 0.5, 0.0)
	cars[2].livery = {"name": "=1+1", "layers": PackedByteArray(range(5000))}
	await seconds(5.0)
	for id in [1, 3]:
		check_equal([cars[id].gear, cars[id].lights], [4, Color(1.0, 0.5, 0.0)], "gear and lights")
		check(cars[id].livery == cars[2].livery, "the livery must arrive")


func test_the_host_validates_and_caps_reliable_values():
	expect_message("has a reliable value that is too large, of the wrong type, or refused")
	expect_message('"livery" is not sent: it is larger than 16384 bytes')
	var cars = await painted_cars()
	var network = cars[1].get_parent().network
	var violations = heard(network.violation)
	network.max_reliable_bytes = 1000
	network.property_validator = func(peer, replica, path, value):
		return (
			[peer, replica, path] == [2, cars[1].get_node("Replica"), "livery"]
			and "rude" not in value
		)
	for livery in [
		{"fine": 1}, {"rude": 1}, {"big": "x".repeat(2000)}, {"huge": "x".repeat(20000)}
	]:
		cars[2].livery = livery
		await seconds(1.5)
	check_equal([cars[1].livery, cars[3].livery], [{"fine": 1}, {"fine": 1}], "liveries")
	check_equal(
		violations.map(func(seen): return seen[2]),
		[VehicleNetwork.VIOLATION_PROPERTY, VehicleNetwork.VIOLATION_PROPERTY],
		"violations"
	)


func test_no_object_is_made_from_a_reliable_value():
	expect_message("has a reliable value that is too large, of the wrong type, or refused")
	var cars = await painted_cars()
	for value in [{"object": self}, "a string"]:
		var message = forged_value("livery", var_to_bytes(value))
		cars[2].get_parent().network.rpc_id(1, "_receive_message", message)
	await seconds(1.0)
	check_equal([cars[1].livery, cars[3].livery], [{}, {}], "liveries")
	check_equal(cars[1].get_parent().network.get_stats().dropped.violation, 2, "dropped")


func test_a_change_just_before_a_transfer_is_undone_on_the_old_authority():
	var cars = await painted_cars()
	cars[2].livery = {"first": 1}
	await seconds(1.0)
	cars[1].get_node("Replica").assign_driver(3)
	cars[2].livery = {"too late": 1}
	await seconds(1.5)
	check_equal(
		cars.values().map(func(car): return car.livery.keys()),
		[["first"], ["first"], ["first"]],
		"liveries"
	)
