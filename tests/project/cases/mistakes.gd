extends "res://kit_case.gd"

const ENGINES = ["jolt"]
const RayCar = preload("res://support/ray_car.gd")


func add_car(car_name, with_network = true):
	if with_network and not has_node("Network"):
		var network = VehicleNetwork.new()
		network.name = "Network"
		add_child(network)
	var car = Props.vehicle()
	car.name = car_name
	Replication.new().equip(car)
	add_child(car)
	return car.get_node("Replica")


func test_a_missing_body():
	expect_message('Orphan": it has no body. Make it a child of a RigidBody3D')
	add_child(VehicleNetwork.new())
	var replica = VehicleReplica.new()
	replica.name = "Orphan"
	add_child(replica)
	await seconds(2.0)


func test_a_body_that_is_a_sibling_and_is_not_named():
	expect_message("it stands beside a RigidBody3D, not under it. Set its body property")
	var root = Node3D.new()
	for node in [VehicleNetwork.new(), RigidBody3D.new(), VehicleReplica.new()]:
		root.add_child(node)
	add_child(root)
	await seconds(1.0)


func test_a_missing_network_which_may_come_later():
	expect_message('Taxi/Replica": there is no VehicleNetwork for its MultiplayerAPI. Add one')
	add_car("Taxi", false)
	await seconds(2.0)
	var network = VehicleNetwork.new()
	add_child(network)
	await ticks(3)
	check_equal(network.get_stats().vehicles, 1, "vehicles")


func test_a_second_network():
	expect_message("has another VehicleNetwork already. Remove one")
	add_car("Taxi")
	add_child(VehicleNetwork.new())
	await seconds(1.0)


func test_two_vehicles_with_one_id():
	expect_message('Bus/Replica": it cannot join as "twin": another vehicle has the same id')
	add_car("Taxi").vehicle_id = "twin"
	add_car("Bus").vehicle_id = "twin"
	await seconds(1.0)


func test_nonsensical_profile_values():
	expect_message(
		"Peer2/Vehicle0/Replica\": its profile's blend_time is -1, so 0.25 is used. Set it"
	)
	expect_message("its profile's ramp_time is NaN")
	expect_message("its profile's prediction is 9")
	var run = prepare(Drives.scenario("slalom"))
	await run.start()
	var profile = run.replica(0, 2).profile
	profile.blend_time = -1.0
	profile.ramp_time = NAN
	profile.prediction = 9
	await seconds(3.0)
	check_less(following(run).gap(), 0.1, "gap")


func test_a_control_that_does_not_exist():
	expect_message('Taxi/Replica": "throtle" in controls is not sent: there is no such property')
	var control = SyncedProperty.new()
	control.path = "throtle"
	add_car("Taxi").controls = [control]
	await seconds(3.0)


func test_controls_that_differ_between_peers():
	expect_message("its authority lists other controls, synced properties, attached bodies or")
	var run = prepare(Drives.cruise(10.0))
	await run.start()
	var control = SyncedProperty.new()
	control.path = "steering"
	run.replica(0, 2).controls = [control]
	await seconds(3.0)
	check_less(following(run).gap(), 0.1, "gap")


func test_manual_integration_that_is_never_called():
	expect_message("integration is MANUAL, but integrate() is not called")
	var run = prepare(RayCar.slalom(VehicleReplica.MANUAL))
	await run.start()
	run.body(0, 2).calls_integrate = false
	await seconds(3.0)


func test_teleports_that_cannot_be():
	expect_message("teleport() did nothing: the transform or velocity is not finite")
	expect_message(
		"teleport() did nothing: this peer is neither the vehicle's authority nor the host"
	)
	var run = prepare(Drives.cruise(10.0))
	await run.start()
	await seconds(1.0)
	run.replica(0, 1).teleport(Transform3D(Basis(), Vector3.INF))
	run.replica(0, 2).teleport(Transform3D())
	await seconds(1.0)
	check_less(following(run).worst_gap(), 0.1, "gap")


func test_every_tunable_has_a_range_and_a_unit():
	for property in ReplicaProfile.new().get_property_list():
		if property.type == TYPE_FLOAT:
			check(property.hint == PROPERTY_HINT_RANGE, property.name + " has no range")
			check("suffix:" in property.hint_string, property.name + " has no unit")


func test_a_mistake_of_many_cars_is_logged_once():
	expect_message("there is no VehicleNetwork for its MultiplayerAPI")
	var replicas = range(3).map(func(index): return add_car("Car%d" % index, false))
	await seconds(1.0)
	expect_message('"throtle" in controls is not sent')
	replicas.append(add_car("Last"))
	for replica in replicas:
		replica.controls = [SyncedProperty.new()]
		replica.controls[0].path = "throtle"
	await seconds(1.0)
