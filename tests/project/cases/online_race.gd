extends "res://online_case.gd"
## The online_race example's rules, on a dedicated server with players who come and go.

const ENGINES = ["jolt"]
const DEADLINE = 120
const State = preload("res://examples/online_race/state.gd")
const FOLDER = "res://examples/online_race/"

var races = {}
var laps_folder = "user://best_laps_%d" % randi()


func _exit_tree():
	if DirAccess.dir_exists_absolute(laps_folder):
		for file in DirAccess.get_files_at(laps_folder):
			DirAccess.remove_absolute(laps_folder.path_join(file))
		DirAccess.remove_absolute(laps_folder)


func open_server(laps, cars):
	new_game()
	game.prepare = equip
	game.join(1)
	races[1].laps = laps
	races[1].grid_size = cars


func equip(peer):
	var race = load(FOLDER + "race.tscn").instantiate()
	race.network = peer.network
	race.loaded.connect(func(): race.cars.map(func(car): car.autopilot = true))
	peer.add_child(race)
	races[peer.id] = race
	for part in ["hud", "lobby", "ghost"]:
		var node = load(FOLDER + part + ".tscn").instantiate()
		node.race = race
		node.set("folder", laps_folder if peer.id == 2 else "")
		peer.add_child(node)


func join(id, player):
	await game.join(id).api.connected_to_server
	races[id].enter(player, "key of " + player)
	await seconds(0.3)


func press(id, button):
	game.peers[id].get_node("Lobby/%" + button).pressed.emit()
	await seconds(0.3)


func text(id, label):
	await get_tree().process_frame
	return game.peers[id].get_node("Hud").find_child(label).text


func until(holds, limit, label):
	var end = game.time + limit
	while game.time < end and not holds.call():
		await ticks(1)
	check(holds.call(), "%s takes over %d s" % [label, limit])


func reach(phase, limit):
	await until(func(): return races[1].state.phase == phase, limit, State.Phase.keys()[phase])


func drivers():
	return races[1].cars.map(func(car): return car.replica.get_driver())


func test_a_whole_race_with_a_spectator_and_a_player_who_returns():
	open_server(1, 3)
	await join(2, "Ann")
	await join(3, "Ben")
	await press(3, "Track")
	await press(2, "Ready")
	check_equal(races[1].state.phase, State.Phase.LOBBY, "phase while one is not ready")
	await press(3, "Ready")
	await reach(State.Phase.RACING, 2)
	await seconds(3.5)
	check_equal([drivers(), await text(2, "Banner")], [[2, 3, 0], "1"], "drivers and countdown")
	check_less(
		races[1].cars.map(func(car): return car.linear_velocity.length()).max(), 0.3, "creep"
	)

	await seconds(8.0)
	game.leave(3)
	await join(4, "Cy")
	await seconds(4.0)
	check_equal([drivers(), await text(4, "Title")], [[2, 0, 0], "Watching"], "while Ben is away")
	check("away" in await text(4, "Pings") and " ms, " in await text(4, "Pings"), "the pings")
	check_equal(races[4].order(), races[1].order(), "a late spectator's positions")
	await join(5, "Ben")
	await until(func(): return drivers() == [2, 5, 0], 2, "the return of Ben's car")

	await reach(State.Phase.RESULTS, 35)
	await seconds(0.5)
	var times = races[1].state.racers.map(func(racer): return racer.times)
	check_equal(times.map(func(it): return it.size()), [9, 9, 9], "checkpoints passed")
	for id in [2, 4, 5]:
		check_equal(races[id].state.racers.map(func(it): return it.times), times, "times")
		check_equal(await text(id, "Names"), await text(1, "Names"), "results")
	var saved = VehicleRecording.open(laps_folder.path_join("hills.vrec"))
	var length = saved.get_end_time() - saved.get_start_time()
	check_less(absf(length - races[1].state.racers[0].best_lap()), 0.05, "error of the saved lap")

	await reach(State.Phase.LOBBY, 11)
	await press(2, "Track")
	for id in [2, 4, 5]:
		await press(id, "Ready")
	await until(func(): return races[2].state.racers[0].times.size() > 0, 10, "the next start")
	await seconds(3.0)
	var ghost = game.peers[2].get_node("Ghost")
	check_equal(drivers(), [2, 4, 5], "the next race's drivers")
	check(ghost.visible, "there is no ghost")
	check_less(ghost.position.distance_to(races[2].cars[0].position), 2.0, "ghost from the car")


func test_the_start_waits_for_a_slow_loader_but_not_for_ever():
	for stall in [6.0, 27.0]:
		open_server(1, 2)
		await join(2, "Ann")
		await join(3, "Ben")
		await press(3, "Ready")
		game.stall(3, true)
		await press(2, "Ready")
		await seconds(stall)
		var is_patient = stall < races[1].referee.LOADING_WAIT
		check_equal(races[1].state.phase == State.Phase.LOADING, is_patient, "whether it waits")
		game.stall(3, false)
		await until(func(): return drivers() == [3, 2], 3, "the seating")
		await seconds(1.0)
		check_equal(races[3].time() < -2.0, is_patient, "whether Ben sees the countdown")
		check_less(races[3].cars[0].position.distance_to(races[1].cars[0].position), 0.5, "gap")


func test_a_player_who_is_not_ready_watches():
	open_server(1, 2)
	await join(2, "Ann")
	await join(3, "Ben")
	await press(2, "Ready")
	await reach(State.Phase.RACING, 22)
	await seconds(1.0)
	check_equal([drivers(), await text(3, "Title")], [[2, 0], "Watching"], "the grid")


func test_a_short_cut_counts_nothing_and_a_reset_undoes_it():
	open_server(1, 1)
	await join(2, "Ann")
	await press(2, "Ready")
	await until(func(): return races[1].state.racers[0].times.size() == 1, 10, "the start")
	var track = races[1].track
	races[1].cars[0].replica.teleport(track.slot(0, 3.0), Vector3.ZERO)
	await seconds(4.0)
	check_greater(track.share_past(3, races[1].cars[0].position), 0.1, "way past checkpoint 3")
	check_equal(races[1].state.racers[0].times.size(), 1, "checkpoints passed")
	check_equal(await text(2, "Banner"), "Checkpoint missed: press R", "banner")
	races[2].cars[0].reset_wanted.emit()
	await until(func(): return races[1].state.racers[0].times.size() == 2, 4, "checkpoint 1")


func test_a_client_can_reset_only_its_own_car_and_enter_only_once():
	open_server(1, 2)
	await join(2, "Ann")
	await press(2, "Ready")
	await seconds(6.0)
	var jumps = emissions(races[1].cars[1].replica.teleported)
	for index in [1, -1, 7]:
		races[2].referee.reset.rpc_id(1, index)
	races[2].enter("Someone\nelse", "another key")
	await seconds(1.0)
	check_equal([jumps, races[1].state.players.values()], [[], ["Ann"]], "jumps and players")


func test_a_player_is_told_of_a_silent_host_and_loses_no_checkpoint():
	open_server(1, 1)
	await join(2, "Ann")
	await press(2, "Ready")
	await seconds(8.0)
	check_equal(await text(2, "Banner"), "", "banner")
	game.stall(1, true)
	races[1].referee.set_physics_process(false)
	await seconds(62.0)
	check_equal(await text(2, "Banner"), "Waiting for the host…", "banner")
	game.stall(1, false)
	races[1].referee.set_physics_process(true)
	await seconds(3.0)
	check_equal(await text(2, "Banner"), "Ann wins", "banner")
	check_less(races[2].state.racers[0].best_lap(), 35.0, "her lap")


func test_newcomers_get_names_of_their_own_and_do_not_wait_for_bots():
	open_server(3, 2)
	await join(2, "Ann")
	await press(2, "Ready")
	await seconds(5.0)
	game.leave(2)
	await seconds(1.0)
	for id in [3, 4, 5]:
		await join(id, "Sam" if id < 5 else " ")
	check_equal(races[3].state.phase, State.Phase.LOBBY, "phase")
	check_equal(races[3].state.players.values(), ["Sam", "Sam 2", "Player"], "names")


func test_a_car_with_a_bare_replica_is_driven_by_its_own_player_or_a_bot():
	open_server(1, 2)
	var car = Props.racer()
	car.set_script(load(FOLDER + "car.gd"))
	car.add_child(VehicleReplica.new(), true)
	for child in car.get_children():
		child.owner = car
	var scene = packed(car)
	await join(2, "Ann")
	for id in races:
		races[id].car_scene = scene
	await press(2, "Ready")
	await seconds(2.0)
	check_equal(drivers(), [2, 0], "drivers")


func test_a_player_whose_game_has_stood_still_takes_over_from_the_bot():
	open_server(9, 12)
	await join(2, "Ann")
	await press(2, "Ready")
	await seconds(9.0)
	game.stall(2, true)
	await seconds(40.0)
	var passed = races[1].state.racers[0].times.size()
	var place = races[1].cars[0].position
	game.stall(2, false)
	await seconds(0.5)
	check(races[2].cars[0].replica.is_driven_here(), "she must drive")
	check_less(races[2].cars[0].position.distance_to(place), 20.0, "way from the bot's place")
	await seconds(10.0)
	check_greater(races[1].state.racers[0].times.size(), passed, "checkpoints passed")
	check_equal(game.violations, [], "violations")
