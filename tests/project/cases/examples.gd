extends "res://kit_case.gd"
## The examples, each on a host and a client. Both read the same keys.

const Keyboard = preload("res://support/keyboard.gd")

var worlds = {}


func start(example, round_trip_ms = 100.0):
	var stage = Stage.new(round_trip_ms, 1)
	add_child(stage)
	for id in [1, 2]:
		var peer = stage.add_peer(id, false)
		peer.network.free()
		worlds[id] = load("res://examples/%s/main.tscn" % example).instantiate()
		peer.add_child(worlds[id])
		peer.api.multiplayer_peer = stage.link.create_peer(id)
		if id == 1:
			worlds[id].get_node("Lobby").hosted.emit()
	await seconds(2.5)


func hold(actions, duration):
	actions.map(Input.action_press)
	await seconds(duration)
	actions.map(Input.action_release)


func place(peer, path):
	return worlds[peer].get_node(path).global_position


func check_agreed(path, limit = 0.15):
	check_less(place(1, path).distance_to(place(2, path)), limit, "gap of " + path)


func test_least() -> void:
	await start("least")
	check_less(place(2, "Players/2").distance_to(Vector3(5, 0.7, 0)), 0.3, "distance from start")
	await hold(["ui_up"], 3.0)
	for car in ["Players/1", "Players/2"]:
		check_greater(place(1, car).z, 10.0, "distance driven")
		check_agreed(car)
	worlds[2].multiplayer.multiplayer_peer.close()
	await seconds(1.0)
	check_equal(worlds[1].get_node("Players").get_child_count(), 1, "cars left")


func test_sphere_car() -> void:
	await start("sphere_car")
	await hold(["ui_up"], 1.5)
	await hold(["ui_up", "ui_right"], 0.4)
	await seconds(3.0)
	for model in ["Players/1/Model", "Players/2/Model"]:
		check_agreed(model)
		var noses = [1, 2].map(func(id): return worlds[id].get_node(model).global_basis.z)
		check_less(noses[0].x, -0.5, "turn to the right")
		check_less(noses[0].angle_to(noses[1]), 0.01, "difference in heading")


func test_kart() -> void:
	await start("kart")
	await hold(["ui_up"], 2.0)
	["ui_up", "ui_right", "ui_select"].map(Input.action_press)
	await seconds(1.2)
	var shown = worlds[1].get_node("Players/2")
	check_greater(shown.velocity.dot(shown.basis.x), 5.0, "the replica's drift")
	check(shown.get_node("Sparks").visible, "the replica shows no sparks")
	await hold(["ui_up", "ui_right", "ui_select"], 0.1)
	await seconds(4.0)
	check_agreed("Players/1", 0.02)
	check_agreed("Players/2", 0.02)


func test_ray_car() -> void:
	await start("ray_car")
	await hold(["ui_up"], 5.0)
	await hold(["ui_up", "ui_right"], 1.0)
	check_greater(place(1, "Players/2").z, 40.0, "distance driven")
	check_agreed("Players/2")
	var shown = worlds[1].get_node("Players/2")
	check_equal(shown.turn, -1.0, "the replica's control")
	check_greater(shown.slip.length(), 0.5, "the replica's slip")
	check_less(shown.slip.distance_to(worlds[2].get_node("Players/2").slip), 0.3, "slip's error")


func test_trailer() -> void:
	await start("trailer")
	worlds[1].get_node("Players/1").set_physics_process(false)
	await hold(["ui_up"], 3.0)
	await hold(["ui_up", "ui_left"], 2.5)
	check_agreed("Players/2/Tractor")
	check_agreed("Players/2/Trailer", 0.3)
	var truck = worlds[1].get_node("Players/2")
	var bend = truck.get_node("Tractor").rotation.y - truck.get_node("Trailer").rotation.y
	check_greater(bend, 0.1, "angle at the hitch")
	check_greater(place(1, "Players/2/Trailer").z, 10.0, "distance towed")


func test_get_in() -> void:
	await start("get_in")
	worlds[1].get_node("Players/1").set_physics_process(false)
	check_less(place(1, "Players/1").slide(Vector3.UP).length(), 0.01, "push from a player's spawn")
	var car = worlds[1].get_node("Car/VehicleReplica")
	await hold(["ui_accept"], 0.5)
	check_equal(worlds[2].get_node("Players/2/Hint").text, "Too far away", "hint")
	await hold(["ui_up"], 3.0)
	await hold(["ui_accept"], 0.5)
	check_equal(car.get_driver(), 2, "driver")
	await hold(["ui_up"], 2.0)
	check_greater(place(1, "Car").z, 17.0, "the car's place")
	check_less(place(1, "Players/2").distance_to(place(1, "Car")), 1.0, "from driver to car")
	await hold(["ui_accept"], 3.0)
	check_equal(car.get_driver(), 0, "driver")
	check_greater(place(1, "Players/2").distance_to(place(1, "Car")), 1.9, "from walker to car")
	check_agreed("Players/2")
	check_agreed("Car")


func test_aircraft() -> void:
	await start("aircraft")
	worlds[1].get_node("Players/1").set_physics_process(false)
	await hold(["ui_select"], 7.0)
	await hold(["ui_select", "ui_down"], 0.5)
	await hold(["ui_select"], 2.0)
	check_greater(place(1, "Players/2").y, 10.0, "height")
	check_equal(worlds[1].get_node("Players/2").power, 1.0, "power")
	# The driver's world is ahead, so it shows where the server's aircraft is going to be.
	var predicted = place(2, "Players/2")
	await hold(["ui_select"], worlds[2].get_node("VehicleNetwork").get_stats().lead)
	check_less(place(1, "Players/2").distance_to(predicted), 0.1, "gap at the same tick")


func test_turret() -> void:
	await start("turret", 300.0)
	var target = worlds[1].get_node("Players/1")
	target.set_physics_process(false)
	var turrets = [1, 2].map(func(id): return worlds[id].get_node("Players/2/Turret"))
	Keyboard.hold(KEY_A, true)
	await seconds(1.0)
	Keyboard.hold(KEY_A, false)
	check_greater(turrets[1].rotation.y, 1.0, "turn of the turret")
	check_less(absf(turrets[0].rotation.y - turrets[1].rotation.y), 0.08, "lag of its replica")

	# The host's car crosses the line of fire, and has left it by the time that the shot is judged.
	turrets[1].rotation.y = 0.0
	for early_by in [8.0, -1.0]:
		var across = Transform3D(Basis(Vector3.UP, PI / 2.0), Vector3(-30, 0.76, 20))
		target.get_node("VehicleReplica").teleport(across, Vector3.RIGHT * 30.0)
		await seconds(0.5)
		while place(2, "Players/1").x < place(2, "Players/2").x - early_by:
			await ticks(1)
		await hold(["ui_select"], 0.7)
		if early_by > 0.0:
			check_less(place(1, "Players/1").y, 0.9, "height after a miss")
	for peer in [1, 2]:
		check_greater(place(peer, "Players/1").y, 1.4, "height after a hit on %d" % peer)
