extends "res://online_case.gd"
## `ReplicaGhost`.

const Keys = preload("res://addons/vehicle_replica/test_kit/keys.gd")
const SphereCar = preload("res://examples/sphere_car/car.tscn")
const Taps = preload("res://support/taps.gd")

## What peer 2's car really did in each tick.
var lap = []


static func listed(replica):
	var aim = Game.synced("aim")
	aim.min_value = -100.0
	aim.max_value = 100.0
	replica.synced_properties.assign([aim, Game.synced("livery", true)])


## Peer 2 weaves for 5 s, or with one id, that peer does offline.
func drive_lap(ids, equip = listed):
	new_game(250.0)
	if ids.size() == 1:
		game.add_peer(1, false).add_child(Props.ground())
	else:
		await game.gather(ids)
	game.spawn("Car", ids[-1], Vector2.ZERO, 20.0, Gadget.make, equip)
	var taps = Taps.new(1)
	var car = game.car("Car", ids[-1])
	var start = game.time
	var drive = func(peer):
		if peer.id == ids[-1]:
			var wheel = car.get_node("Replica").get_wheel(0)
			var time = peer.network.get_world_time()
			lap.append({time = time, pose = car.transform, aim = car.aim, wheel = wheel})
			lap[-1].hub = car.get_child(1).global_position
			Keys.steer(car, taps.at(game.time - start))
			Keys.pedal(car, 20.0)
			car.aim.x = game.time - start
			car.livery = "red" if game.time - start < 3.0 else "blue"
	lap.clear()
	game.ticked.connect(drive)
	await seconds(5.0)
	game.ticked.disconnect(drive)
	lap.assign(lap.slice(60, -20))
	return game.network(ids[-1]).get_recording()


func add_ghost(recording, parent = self, child = null):
	var ghost = ReplicaGhost.new()
	if child == null:
		child = Gadget.make()
		child.add_child(VehicleReplica.new())
	ghost.add_child(child)
	ghost.recording = recording
	parent.add_child(ghost)
	return ghost


func check_lap(ghost, label, spin_guard = 2.0):
	var car = ghost.get_child(0)
	var worst = Vector4.ZERO
	for tick in lap:
		ghost.time = tick.time
		var apart = car.global_position.distance_to(tick.pose.origin)
		var turned = car.global_basis.z.angle_to(tick.pose.basis.z)
		var spin = absf(car.get_child(-1).get_wheel(0).spin - tick.wheel.spin)
		worst = worst.max(Vector4(apart, turned, absf(car.aim.x - tick.aim.x), spin))
	check_less(worst.x, 0.02, label + ": distance")
	check_less(worst.y, 0.01, "angle")
	check_less(worst.z, 0.05, "a value's error")
	check_missed(worst.w, 2.0, spin_guard, "the error of a wheel's spin")
	check_equal(car.livery, "blue", "last livery")
	ghost.time = lap[0].time
	check_equal(car.livery, "red", "first livery")


## Known miss: online, a skidding wheel spins up and down between two snapshots, unrecorded.
func test_a_lap_plays_back_from_memory_and_from_a_file():
	await check_lap(add_ghost(await drive_lap([1])), "offline")
	await check_lap(add_ghost(await drive_lap([1, 2])), "a client's", 13.1)
	var path = "user://lap_%d.vrec" % OS.get_process_id()
	game.network(2).save_recording(path)
	await seconds(0.1)
	check_lap(add_ghost(VehicleRecording.open(path)), "from a file", 13.1)
	DirAccess.remove_absolute(path)


func test_it_plays_at_any_speed_with_turning_wheels_and_stops_at_the_ends():
	var recording = await drive_lap([1])
	var ghost = add_ghost(recording)
	var wheel = ghost.get_child(0).get_child(1)
	check_equal(ghost.time, recording.get_start_time(), "first time")
	await ticks(1)
	for speed in [1.0, 0.25, -2.0, 0.0]:
		ghost.speed = speed
		ghost.time = lap[100].time
		var before = wheel.basis
		await ticks(20)
		var truth = lap[100 + roundi(20 * speed)].pose.origin
		check_less(ghost.get_child(0).global_position.distance_to(truth), 0.02, "at %s" % speed)
		check_equal(wheel.basis.is_equal_approx(before), speed == 0.0, "whether a wheel stands")
	check_less(wheel.global_position.distance_to(lap[100].hub), 0.02, "a wheel's distance")
	ghost.speed = 50.0
	await ticks(20)
	check_equal(ghost.time, recording.get_end_time(), "last time")


func test_its_wheels_stay_on_with_physics_interpolation():
	get_tree().physics_interpolation = true
	var car = add_ghost(await drive_lap([1])).get_child(0)
	await seconds(3.0)
	await get_tree().process_frame
	var wheel = car.get_child(1)
	check_less(wheel.global_position.distance_to(car.global_position), 2.5, "a wheel's distance")


func test_it_touches_nothing_joins_no_network_and_follows_the_origin():
	var recording = await drive_lap([1])
	game.replica("Car", 1).teleport(lap[0].pose, Vector3.BACK * 10.0)
	var hits = heard(game.replica("Car", 1).collided)
	var ghost = add_ghost(recording, game.peers[1])
	ghost.speed = 0.0
	ghost.time = lap[5].time
	await seconds(1.0)
	check_equal(hits, [], "collisions")
	check_equal(game.network(1).get_recording().get_vehicles().size(), 1, "vehicles")
	game.network(1).shift_origin(Vector3.RIGHT * 100.0)
	await ticks(2)
	var place = lap[5].pose.origin + Vector3.RIGHT * 100.0
	check_less(ghost.get_child(0).global_position.distance_to(place), 0.02, "distance")


func test_a_sphere_cars_model_is_turned_as_it_was():
	new_game()
	game.add_peer(1, false).add_child(Props.ground())
	var car = SphereCar.instantiate()
	game.peers[1].add_child(car)
	Input.action_press("ui_up")
	Input.action_press("ui_left")
	await seconds(2.0)
	await get_tree().process_frame
	var then = [game.network(1).get_world_time(), car.get_node("Model").global_transform]
	await seconds(0.5)
	var ghost = add_ghost(game.network(1).get_recording(), self, SphereCar.instantiate())
	ghost.speed = 0.0
	ghost.time = then[0]
	await ticks(2)
	var shown = ghost.get_child(0).get_node("Model").global_transform
	check_greater(then[1].basis.z.angle_to(Vector3.BACK), 0.5, "its turn")
	check_less(shown.basis.z.angle_to(then[1].basis.z), 0.02, "angle")
	check_less(shown.origin.distance_to(then[1].origin), 0.02, "distance")


func test_a_recording_of_version_1_plays():
	var recording = VehicleRecording.open("res://recordings/version-1.vrec")
	var track = recording.get_track(recording.get_vehicles()[0])
	var ghost = add_ghost(recording, self, Node3D.new())
	for index in track.times.size():
		ghost.time = track.times[index]
		check(
			ghost.global_position.distance_to(track.transforms[index].origin) < 0.001, "its place"
		)
	check_equal(ghost.get_wheel(0), null, "wheel")


func test_a_recording_of_version_2_plays_with_its_values():
	var recording = VehicleRecording.open("res://recordings/version-2.vrec")
	var ghost = add_ghost(recording)
	ghost.time = recording.get_end_time()
	check_equal(
		[recording.get_problem(), ghost.get_child(0).livery], ["", "blue"], "problem, livery"
	)
	check_less(absf(ghost.get_child(0).aim.x - 4.95), 0.06, "a value's error")
	check_greater(ghost.get_wheel(3).spin, 50.0, "a wheel's spin")


func test_a_recording_of_each_version_can_be_cropped_and_sent():
	for version in [1, 2, 3]:
		var whole = VehicleRecording.open("res://recordings/version-%d.vrec" % version)
		var middle = (whole.get_start_time() + whole.get_end_time()) / 2.0
		var cropped = whole.crop(middle - 0.3, middle + 0.3, whole.get_vehicles()[0])
		var sent = VehicleRecording.from_bytes(cropped.to_bytes())
		check_equal(sent.get_problem(), "", "problem of version %d" % version)
		var ghosts = [add_ghost(whole), add_ghost(sent)]
		for ghost in ghosts:
			ghost.time = middle
		check_less(ghosts[0].position.distance_to(ghosts[1].position), 0.001, "distance")


func test_a_trailer_swings_as_it_did():
	new_game()
	game.add_peer(1, false).add_child(Props.ground())
	var rig = truck_and_trailer()
	game.peers[1].add_child(rig)
	await seconds(1.0)
	for tick in 240:
		Keys.steer(rig.get_node("Truck"), 1.0 if tick < 150 else -1.0, 0.4)
		Keys.pedal(rig.get_node("Truck"), 10.0)
		await ticks(1)
		var time = game.network(1).get_world_time()
		lap.append({time = time, pose = rig.get_node("Trailer").global_transform})
	await seconds(0.2)
	var ghost = add_ghost(game.network(1).get_recording(), self, truck_and_trailer())
	var trailer = ghost.get_child(0).get_node("Trailer")
	var worst = Vector2.ZERO
	for tick in lap:
		ghost.time = tick.time
		var apart = trailer.global_position.distance_to(tick.pose.origin)
		worst = worst.max(Vector2(apart, trailer.global_basis.z.angle_to(tick.pose.basis.z)))
	check_less(worst.x, 0.05, "distance")
	check_less(worst.y, 0.02, "angle")


## The trailer's drawbar puts its centre of mass off its origin.
func truck_and_trailer():
	var rig = Node3D.new()
	var truck = Props.racer(3000.0)
	var trailer = Props.vehicle(Props.CAR_SIZE, 400.0)
	var drawbar = Props.box_shape(Vector3(0.4, 0.4, 1.0))
	var hitch = PinJoint3D.new()
	var replica = VehicleReplica.new()
	truck.name = "Truck"
	truck.transform = Props.standing(Vector2.ZERO, 0.0)
	trailer.name = "Trailer"
	trailer.transform = Props.standing(Vector2(0.0, -6.0), 0.0)
	drawbar.position.z = 2.6
	hitch.position = truck.position + Vector3(0.0, -0.3, -2.6)
	hitch.node_a = "../Truck"
	hitch.node_b = "../Trailer"
	replica.attached_bodies.append(trailer)
	trailer.add_child(drawbar)
	truck.add_child(replica)
	for node in [truck, trailer, hitch]:
		rig.add_child(node)
	return rig


## A car with a lamp and a mesh, whose material other cars may share.
func furnished_car(material):
	var car = Gadget.make()
	for node in [OmniLight3D.new(), MeshInstance3D.new()]:
		node.name = node.get_class()
		car.add_child(node)
	car.get_node("MeshInstance3D").material_override = material
	return car


## The recording of a stranger, whose own game lists these paths with these values.
func strangers_recording(reliable, numbers = {}):
	new_game()
	game.add_peer(1, false).add_child(Props.ground())
	var equip = func(replica):
		for path in reliable.keys() + numbers.keys():
			var property = Game.synced(path, path in reliable)
			property.max_value = 1000.0
			replica.synced_properties.append(property)
	game.spawn("Car", 1, Vector2.ZERO, 5.0, furnished_car.bind(StandardMaterial3D.new()), equip)
	var values = reliable.merged(numbers)
	for path in values:
		var node = game.car("Car", 1).get_node(path.get_slice(":", 0) if path[0] != ":" else ".")
		node.set_indexed(path.substr(path.find(":")), values[path])
	await seconds(1.0)
	return VehicleRecording.from_bytes(game.network(1).get_recording().to_bytes())


func test_a_file_writes_only_what_is_harmless_on_a_bare_model():
	var recording = await strangers_recording(
		{
			":livery": "red",
			":process_priority": 7,
			":multiplayer:server_relay": false,
			"MeshInstance3D:material_override:albedo_color": Color.RED,
		},
		{"OmniLight3D:light_energy": 5.0, "MeshInstance3D:position:y": 2.0, ":mass": 900.0}
	)
	var shared = StandardMaterial3D.new()
	var car = add_ghost(recording, self, furnished_car(shared)).get_child(0)
	await seconds(0.5)
	check_equal(car.livery, "red", "a script's variable")
	check_less(absf(car.get_node("OmniLight3D").light_energy - 5.0), 0.02, "a lamp's error")
	check_less(absf(car.get_node("MeshInstance3D").position.y - 2.0), 0.02, "a part's error")
	check_equal([car.process_priority, car.mass], [0, Props.CAR_MASS], "the engine's properties")
	check_equal(shared.albedo_color, Color.WHITE, "a shared material")
	check(multiplayer.server_relay, "the game's own connection has changed")


func test_a_file_writes_only_what_the_cars_scene_lists_and_within_its_range():
	var paint = "MeshInstance3D:material_override:albedo_color"
	var recording = await strangers_recording({":livery": "red", paint: Color.RED}, {":gear": 900})
	var material = StandardMaterial3D.new()
	var car = furnished_car(material)
	var replica = VehicleReplica.new()
	replica.synced_properties.assign([Game.synced(":gear"), Game.synced(paint, true)])
	replica.synced_properties[0].max_value = 6.0
	car.add_child(replica)
	add_ghost(recording, self, car)
	await seconds(0.5)
	check_equal([car.livery, car.gear, material.albedo_color], ["", 6, Color.RED], "values")


func test_a_file_cannot_write_outside_the_ghost():
	var outside = func(replica):
		replica.synced_properties.append(Game.synced("../../:process_priority", true))
	var recording = await drive_lap([1], outside)
	add_ghost(recording)
	await ticks(2)
	check_equal(process_priority, 0, "the test's own priority")


func test_mistakes_say_why():
	var ghost = add_ghost(await drive_lap([1]))
	expect_message("speed stays, since it cannot be")
	ghost.speed = NAN
	expect_message("time stays, since it cannot be")
	ghost.time = INF
	expect_message('its recording has no path of "Lorry". Set vehicle to one of')
	ghost.vehicle = "Lorry"
	await ticks(3)
	expect_message("its recording did not open")
	ghost.recording = VehicleRecording.open("res://nothing.vrec")
	await ticks(3)
	check_equal(ghost.speed, 1.0, "speed")
