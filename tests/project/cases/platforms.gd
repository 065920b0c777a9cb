extends "res://kit_case.gd"
## What must hold on every platform, and in templates that lack classes. `cargo xtask test-on` runs
## all of it.

const ENGINES = ["jolt"]
const CAR = preload("res://addons/vehicle_replica/starter/car.tscn")
## Of the traffic below. It changes only with the wire version.
const DIGEST = "9baec3edae10e86a79469815a4e567b8"


func add_car():
	var car = CAR.instantiate()
	car.add_child(VehicleReplica.new())
	car.position.y = 0.8
	var network = VehicleNetwork.new()
	for node in [network, Props.ground(), car]:
		add_child(node)
	return network


func test_traffic_is_the_same_to_the_bit_or_says_which_class_it_lacks():
	var has_classes = ClassDB.class_exists("Path3D")
	if not has_classes:
		expect_message("traffic is off, since this Godot was built without Path3D")
	var network = add_car()
	var traffic = VehicleTraffic.new()
	traffic.seed = 7
	for size in [100.0, 170.0]:
		var curve = Curve3D.new()
		for corner in [Vector3(1, 0, 0), Vector3(0, 0.03, 1), Vector3(-1, 0, 0), Vector3(0, 0, -1)]:
			var handle = Vector3(-corner.z, 0, corner.x) * size / 2.0
			curve.add_point(corner * size + Vector3(size, 0, 400), -handle, handle)
		curve.closed = true
		var lane = ClassDB.instantiate("TrafficLane")
		lane.set("curve", curve)
		lane.vehicle_scenes.assign([CAR])
		traffic.add_child(lane)
	add_child(traffic)
	await seconds(1.0)
	check_equal(network.get_stats().vehicles, 1, "vehicles beside the traffic")
	var flows = [0.0, 12.345, 98765.4321].map(traffic.get_flow)
	if has_classes:
		check_greater(flows[0].size(), 20, "cars")
		check_equal(var_to_bytes(flows).hex_encode().md5_text(), DIGEST, "digest, as on x86_64")
	else:
		check_equal(flows, [{}, {}, {}], "cars")


func test_the_overlay_draws_or_says_which_class_it_lacks():
	var has_classes = ClassDB.class_exists("Label3D")
	if not has_classes:
		expect_message("show_trajectories is off, since this Godot was built without Label3D")
	add_car().show_trajectories = true
	await seconds(1.0)
	check_equal(find_children("*", "Label3D", true, false).size(), int(has_classes), "labels")


func test_a_recording_is_saved_and_gives_each_kind_of_packed_array():
	var network = add_car()
	await seconds(2.0)
	var path = "user://platforms/%d.vrec" % randi()
	check_equal(network.save_recording(path), OK, "saving")
	var recording = VehicleRecording.from_bytes(VehicleRecording.open(path).to_bytes())
	DirAccess.remove_absolute(path)
	check_equal(recording.get_problem(), "", "problem")
	var track = recording.get_track(recording.get_vehicles()[0])
	var sizes = ["times", "velocities", "errors", "is_authority"].map(
		func(key): return track[key].size()
	)
	check(sizes.min() > 10 and sizes.min() == sizes.max(), "sizes: %s" % [sizes])
