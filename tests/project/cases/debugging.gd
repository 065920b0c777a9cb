extends "res://kit_case.gd"
## The overlay, the monitors and the bad network.

const ENGINES = ["jolt"]


func drawing(replica):
	return replica.get_node_or_null("Trajectory")


## The world positions of what is drawn in points of a colour.
func dots(node, is_colour):
	for surface in node.mesh.get_surface_count():
		var colour = node.mesh.surface_get_material(surface).albedo_color
		if is_colour.call(colour):
			return node.global_transform * node.mesh.surface_get_arrays(surface)[Mesh.ARRAY_VERTEX]
	return []


## Over 20 s.
func mean(read):
	var sum = 0.0
	for _second in 20:
		await seconds(1.0)
		sum += read.call()
	return sum / 20.0


func test_the_overlay_draws_the_snapshots_and_leaves_nothing_when_off():
	var run = await start_car()
	var network = run.stage.peers[2].network
	await seconds(1.0)
	var nodes = get_tree().get_node_count()
	network.show_trajectories = true
	await seconds(4.0)
	var node = drawing(run.replica(0, 2))
	var red = dots(node, func(colour): return colour.r > 0.9 and colour.g < 0.2)
	var blue = dots(node, func(colour): return colour.b > 0.9 and colour.r < 0.2)
	var green = dots(node, func(colour): return colour.g > 0.8 and colour.r < 0.2)
	var here = run.body(0, 2).global_position
	# A steady car leaves out every other snapshot.
	check_less(absi(red.size() - 30), 5, "off 3 s of snapshots by")
	check_less(absf(red[-1].distance_to(here) - 1.5), 1.0, "the newest one is off its lag by")
	check_less(blue[-1].distance_to(here), 0.6, "from its extrapolation to the car")
	check_less(absf(green[0].distance_to(here) - 45.0), 2.0, "the path is off 3 s by")
	check_equal(node.get_child(0).text, "hand-over 0%", "label")
	check(drawing(run.replica(0, 3)) == null, "another peer draws")
	network.show_trajectories = false
	await ticks(3)
	check_equal(get_tree().get_node_count(), nodes, "nodes")


func test_the_overlay_outlives_a_vehicle_and_shows_the_hand_over():
	var run = prepare(Crashes.scenario("head_on"))
	await run.start()
	run.stage.peers[1].network.show_trajectories = true
	await run.replica(1, 1).collided
	await ticks(2)
	check_equal(drawing(run.replica(1, 1)).get_child(0).text, "hand-over 100%", "label")
	run.body(1, 1).free()
	await ticks(3)
	check(drawing(run.replica(0, 1)) != null, "the other is still drawn")


func test_each_network_has_monitors_while_it_is_in_the_tree():
	var run = await start_car()
	var read = func(monitor): return Performance.get_custom_monitor("Vehicle Replica 2/" + monitor)
	run.stage.link.loss = 0.2
	run.stage.link.duplication = 0.5
	await seconds(5.0)
	read.call("Bytes received per second")
	read.call("Drops per second")
	var loss = await mean(read.bind("Loss (%)"))
	check_less(absf(read.call("Round trip (ms)") - 100.0), 25.0, "off the round trip by")
	check_less(absf(loss - 20.0), 6.0, "off the loss by")
	check_less(absf(read.call("Bytes received per second") - 250.0), 125.0, "off the bytes by")
	check_greater(read.call("Drops per second"), 3.0, "drops")
	var stats = run.replica(0, 2).get_stats()
	check_less(absf(read.call("Offset (ms)") - stats.offset * 1000.0), 1e-3, "off the offset by")
	check_less(absf(read.call("Error (cm)") - stats.error * 100.0), 1e-3, "off the error by")
	run.free()
	check_equal(Performance.get_custom_monitor_names(), [], "monitors that are left")


func test_a_bad_network_adds_its_lag_and_loss_once_and_keeps_the_clock():
	var run = prepare(Drives.cruise(15.0), "default", 20.0)
	run.stage.link.loss = 0.0
	await run.start()
	var host = run.stage.peers[1].network
	var client = run.stage.peers[2].network
	await seconds(2.0)
	var before = client.get_stats().round_trip
	for network in [host, client]:
		network.custom_round_trip_ms = 200.0
		network.custom_loss = 0.2
		network.bad_network = VehicleNetwork.BAD_NETWORK_CUSTOM
	await seconds(4.0)
	var loss = await mean(func(): return client.get_stats().loss)
	check_less(absf(client.get_stats().round_trip - before - 0.2), 0.03, "off 200 ms more by")
	check_less(absf(loss - 0.2), 0.06, "off the loss by")
	check_less(absf(client.get_time() - host.get_time()), 0.01, "clock error")
	check_less(gap(run), 0.5, "gap")
	run.replica(0, 1).assign_driver(2)
	client.bad_network = VehicleNetwork.BAD_NETWORK_OFF
	await seconds(12.0)
	check(run.replica(0, 2).is_driven_here(), "a message is lost in switching off")
	check_less(client.get_stats().round_trip, before + 0.02, "round trip afterwards")


func test_a_bad_network_holds_packets_back_as_its_line_does():
	var run = prepare(Drives.cruise(15.0), "default", 20.0)
	run.stage.link.loss = 0.0
	await run.start()
	var client = run.stage.peers[2].network
	client.bad_network = VehicleNetwork.BAD_NETWORK_MOBILE
	var silence = await longest_silence(client, 20.0)
	check_greater(silence, 0.7, "silence on a mobile line")
	check_less(silence, 1.6, "silence on a mobile line")
	client.bad_network = VehicleNetwork.BAD_NETWORK_GOOD
	await seconds(1.5)
	check_less(await longest_silence(client, 20.0), 0.5, "silence with the same lag and no line")


## The longest time in which `network` receives nothing, during the next `duration` seconds.
func longest_silence(network, duration):
	var longest = 0
	var silent_ticks = 0
	for _tick in roundi(duration * 60.0):
		var received = network.get_stats().bytes_received
		await ticks(1)
		silent_ticks = silent_ticks + 1 if network.get_stats().bytes_received == received else 0
		longest = maxi(longest, silent_ticks)
	return longest / 60.0


func test_a_bad_network_out_of_range_is_named():
	var run = await start_car()
	var network = run.stage.peers[2].network
	network.bad_network = VehicleNetwork.BAD_NETWORK_CUSTOM
	network.custom_loss = 5.0
	expect_message("custom_loss is 5")
	await seconds(1.0)
	network.bad_network = 9
	expect_message("bad_network is 9, so 0 is used. Set it between 0 and 8")
	await seconds(1.0)
	check_less(gap(run), 1.0, "gap")
