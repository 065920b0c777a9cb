extends "res://demo_case.gd"
## The demo's network game, worked through its dialog and keys. tests/processes has the clients.

const ENGINES = ["jolt"]
const Car = preload("res://demo/online/car.gd")
const Endpoint = preload("res://demo/online/endpoint.gd")


func test_a_host_changes_cars_but_not_into_the_locked_one():
	var player = await host()
	var own = player.car
	check(player.is_driving() and own.kind == Car.Kind.PLAYER, "the host starts in no car")
	await tap(KEY_E)
	check_equal(own.replica.get_driver(), 0, "driver after getting out")
	await look_for(Car.Kind.LOCKED)
	await tap(KEY_E)
	check(not player.is_driving(), "it got into the locked car")
	check("locked" in control("Status").text, "the refusal is not shown")

	await look_for(Car.Kind.PARKED)
	await tap(KEY_E)
	var start = player.car.position
	var own_start = own.position
	Keyboard.hold(KEY_UP, true)
	await seconds(2.0)
	check_greater(player.car.position.distance_to(start), 5.0, "travel of the new car")
	check_less(own.position.distance_to(own_start), 0.5, "travel of the old one")


func test_ai_cars_keep_lapping_and_parked_ones_stay():
	await host()
	var cars = demo.activity.level.fleet.cars()
	var travel = {}
	for _second in 30:
		await seconds(1.0)
		for car in cars:
			travel[car] = travel.get(car, 0.0) + car.linear_velocity.slide(Vector3.UP).length()
	for car in cars:
		if car.kind == Car.Kind.AI:
			check_greater(travel[car], 250.0, "travel of an AI car")
		else:
			check_less(travel[car], 0.5, "travel of a standing car")


func test_a_taken_port_brings_the_dialog_back():
	var taken = PacketPeerUDP.new()
	taken.bind(0, LOOPBACK)
	var port = taken.get_local_port()
	await open()
	await press_host(port)
	check("port %d: another program" % port in control("Problem").text, "the problem is not shown")
	taken.close()
	control("Host").pressed.emit()
	await seconds(1.0)
	check(demo.activity.level.player.is_driving(), "the second try failed")


func test_hosting_again_takes_the_same_port_and_leaves_nothing_behind():
	await host()
	var nodes = get_tree().get_node_count()
	await press_host(demo.endpoint.port)
	await seconds(1.0)
	check(demo.activity.level.player.is_driving(), "the second game did not start")
	check_equal(get_tree().get_node_count(), nodes, "nodes")
	pick(FREE_DRIVE)
	await demo.activity.screens_changed
	check(control("RoundTrip").is_visible_in_tree(), "the sliders are not back")


func test_the_dialog_hosts_a_race_in_which_bots_drive_the_other_cars():
	await open()
	await press_host(free_port(), Endpoint.Game.RACE)
	control("Ready").pressed.emit()
	var race = demo.activity.level.race
	await race.loaded
	await seconds(9.0)
	var drivers = race.cars.map(func(car): return car.replica.get_driver())
	check_equal(drivers, [1, 0, 0, 0, 0, 0], "drivers")
	check_greater(race.state.racers[0].times.size(), 0, "gates that the last car has passed")


func test_the_command_line_is_read_or_refused():
	var endpoint = Endpoint.new()
	check_equal(endpoint.parse(["--join", "::1", "--port=2000", "--websocket"]), "", "problem")
	check_equal([endpoint.describe(), endpoint.transport()], ["[::1]:2000", "WebSocket"], "host")
	var complaints = {
		"--join": "needs a value",
		"--join --websocket": "needs a value",
		"--host --server": "only one",
		"--host --port 70000": "from 1024 to 65535",
		"--host --bind here": "IP address",
		"--host --game golf": "arena, race or football",
		"--websocket": "Add --host",
		"--sever": "Unknown option",
	}
	for line in complaints:
		var problem = Endpoint.new().parse(line.split(" "))
		check(complaints[line] in problem, '%s gave "%s"' % [line, problem])


func free_port():
	var probe = PacketPeerUDP.new()
	probe.bind(0, LOOPBACK)
	var port = probe.get_local_port()
	probe.close()
	return port


func host():
	await open()
	await press_host(free_port())
	await seconds(2.0)
	return demo.activity.level.player


func press_host(port, game = Endpoint.Game.ARENA):
	control("Network").pressed.emit()
	control("Game").select(game)
	control("Port").value = port
	control("Host").pressed.emit()
	await ticks(3)


func look_for(kind):
	for _car in demo.activity.level.fleet.cars():
		if demo.activity.level.player.car.kind != kind:
			await tap(KEY_Q)


func tap(code):
	Keyboard.hold(code, true)
	Keyboard.hold(code, false)
	await ticks(5)
