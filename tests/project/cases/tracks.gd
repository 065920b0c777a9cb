extends "res://online_case.gd"
## Every peer loads the next track in its own time, and the host puts the cars on the grid.

const ENGINES = ["jolt"]
const DEADLINE = 240.0
const DRIVERS = [2, 3]

## The crossings of the newest track's finish line, on the host.
var crossings = []
var is_served = false
var has_same_paths = true


static func slot(number, driver):
	return Props.standing(Vector2(number * 150.0 + driver * 4.0, 0.0), 0.0)


func car(driver, id):
	return game.peers[id].get_meta("track").get_node(str(driver))


func unload(id):
	if game.peers[id].has_meta("track"):
		game.peers[id].get_meta("track").free()
		game.peers[id].remove_meta("track")


## The finish line is wide enough for the cars of every track, and so could catch an old one.
func load_track(id, number):
	unload(id)
	var track = Node3D.new()
	track.name = "Track" if has_same_paths else "Track%d" % number
	var finish = ReplicaGate.new()
	finish.name = "Finish"
	finish.size.x = 2000.0
	finish.position.z = 40.0
	track.add_child(finish)
	game.peers[id].set_meta("track", track)
	game.peers[id].add_child(track)
	for driver in DRIVERS:
		var body = Props.racer()
		body.name = str(driver)
		body.transform = Props.standing(Vector2(driver * 5.0, -300.0), 0.0)
		var replica = VehicleReplica.new()
		replica.name = "Replica"
		if is_served:
			Game.serve(replica)
		body.add_child(replica)
		body.set_multiplayer_authority(driver)
		track.add_child(body)
		if id == 1:
			replica.teleport(slot(number, driver))
	if id == 1:
		crossings = heard(finish.crossed)


func start(is_enforced = false, is_mesh = false):
	new_game()
	game.link.mesh = is_mesh
	game.prepare = func(peer): peer.network.enforce_checks = is_enforced
	await game.gather([1, 2, 3])
	game.each(load_track.bind(0))
	await seconds(2.0)


func check_on_grid(number, label):
	for id in game.peers:
		for driver in DRIVERS:
			var off = car(driver, id).position.distance_to(slot(number, driver).origin)
			check(car(driver, id).visible, "%s: peer %d sees no car %d" % [label, id, driver])
			check_less(off, 0.3, "%s: car %d off its slot on peer %d, m" % [label, driver, id])
	check_equal([game.violations, crossings], [[], []], label + ": violations and crossings")


## Peer 2 drives on in its old car for `late` seconds after the others have loaded.
func change_with_slow_loader(number, late, label):
	var old = car(2, 2)
	old.engine_force = 2000.0
	load_track(1, number)
	await ticks(3)
	load_track(3, number)
	var worst = {jump = 0.0, shown = 0.0}
	for _tick in late * 60.0:
		var expected = old.position + old.linear_velocity / 60.0
		await ticks(1)
		worst.jump = maxf(worst.jump, old.position.distance_to(expected))
		for id in [1, 3].filter(func(it): return is_shown(car(2, it))):
			var off = car(2, id).position.distance_to(slot(number, 2).origin)
			worst.shown = maxf(worst.shown, off)
	load_track(2, number)
	await seconds(2.0)
	check_less(worst.jump, 0.3, label + ": the old car's largest jump, m")
	check_less(worst.shown, 0.3, label + ": the new car seen off its slot, m")
	check_on_grid(number, label)


func test_a_slow_loader_starts_on_its_slot_and_its_old_car_is_left_alone():
	for case in [[true, false], [false, false], [true, true]]:
		has_same_paths = case[0]
		is_served = case[1]
		await start(is_served)
		var lates = [0.1, 0.9, 1.3, 4.0, 40.0 if case == [true, false] else 8.0]
		for index in lates.size():
			var label = "%s, %s s late" % [case, lates[index]]
			await change_with_slow_loader(index + 1, lates[index], label)


func test_the_same_holds_in_a_mesh_with_checks_enforced_or_not():
	for is_enforced in [false, true]:
		await start(is_enforced, true)
		await change_with_slow_loader(1, 5.0, "enforced: %s" % is_enforced)


func test_one_slow_loader_sees_the_car_of_a_slower_one_on_its_slot():
	await start()
	for id in [1, 3]:
		load_track(id, 1)
		await seconds(4.0)
	check(car(2, 3).visible, "it is hidden")
	check_less(car(2, 3).position.distance_to(slot(1, 2).origin), 0.3, "off its slot, m")


func test_a_slow_loader_may_become_the_host_before_it_has_loaded():
	for case in [[false, false], [false, true], [true, false], [true, true]]:
		is_served = case[0]
		await start(false, true)
		game.stall(2, case[1])
		[1, 3].map(load_track.bind(1))
		await seconds(2.0)
		if case[1]:
			load_track(2, 1)
			game.stall(2, false)
			await ticks(2)
		game.leave(1)
		await seconds(3.0)
		if not case[1]:
			load_track(2, 1)
		await seconds(2.0)
		var label = "served: %s, frozen: %s" % case
		check_on_grid(1, label)
		for id in game.peers:
			var replicas = DRIVERS.map(func(it): return car(it, id).get_node("Replica"))
			var drivers = replicas.map(func(it): return it.get_driver())
			var authorities = replicas.map(func(it): return it.get_multiplayer_authority())
			check_equal(drivers, DRIVERS, "%s: drivers on peer %d" % [label, id])
			check_equal(authorities, [2, 2] if is_served else DRIVERS, label + ": authorities")


func test_a_new_host_announces_nothing_that_was_driven_on_the_last_track():
	for was_timed in [false, true]:
		await start(false, true)
		if not was_timed:
			game.peers[1].get_meta("track").get_node("Finish").free()
		load_track(2, 1)
		car(3, 3).linear_velocity = Vector3.BACK * 15.0
		await seconds(4.0)
		check_greater(car(3, 2).position.z, 41.0, "where the early loader sees the old car")
		[1, 3].map(load_track.bind(1))
		await seconds(3.0)
		crossings = heard(game.peers[3].get_meta("track").get_node("Finish").crossed)
		game.leave(1)
		await seconds(3.0)
		check_on_grid(1, "timed by the last host: %s" % was_timed)


func test_the_host_may_load_last():
	for case in [[false, false], [true, false], [true, true]]:
		is_served = case[1]
		await start(case[0])
		var lates = [0.1, 1.3, 6.0]
		for index in lates.size():
			DRIVERS.map(load_track.bind(index + 1))
			await seconds(lates[index])
			load_track(1, index + 1)
			await seconds(2.0)
			check_on_grid(index + 1, "%s, the host %s s late" % [case, lates[index]])


func test_a_loading_screen_or_a_frozen_game_may_come_between_the_tracks():
	for is_frozen in [false, true]:
		await start(true)
		for id in [1, 3]:
			load_track(id, 1)
		if is_frozen:
			game.stall(2, true)
		else:
			unload(2)
		await seconds(6.0)
		game.stall(2, false)
		load_track(2, 1)
		await seconds(4.0)
		check_on_grid(1, "frozen: %s" % is_frozen)


func test_the_network_may_be_part_of_the_track():
	for order in [[1, 3, 2], [2, 3, 1]]:
		await start(true)
		for id in order:
			unload(id)
			game.renew_network(id)
			load_track(id, 1)
			await seconds(3.0)
		check_on_grid(1, "in the order %s" % [order])


func test_a_player_who_joins_on_the_next_track_before_the_host_has_it_gets_in():
	await start()
	game.join(4)
	load_track(4, 1)
	await seconds(2.0)
	[1, 2, 3].map(load_track.bind(1))
	await seconds(4.0)
	check_on_grid(1, "with a newcomer")


func test_a_node_that_is_never_made_anew_says_why_it_takes_no_part():
	await start()
	[1, 3].map(load_track.bind(1))
	expect_message("the host has freed this vehicle and made it anew a minute ago")
	expect_message("the host has freed this vehicle and made it anew a minute ago")
	await seconds(62.0)


func test_a_spawner_may_bring_the_cars_as_in_the_tutorial():
	new_game(250.0)
	game.prepare = func(peer):
		peer.network.enforce_checks = true
		var spawner = MultiplayerSpawner.new()
		spawner.name = "Spawner"
		spawner.spawn_path = ".."
		spawner.spawn_function = make_car
		var cars = Node3D.new()
		cars.name = "Cars"
		cars.add_child(spawner)
		peer.add_child(cars)
		peer.set_meta("track", cars)
	await game.gather([1, 2, 3])
	for number in 3:
		game.stall(2, number == 2)
		for driver in DRIVERS:
			if number > 0:
				car(driver, 1).free()
			var body = game.peers[1].get_node("Cars/Spawner").spawn(driver)
			body.get_node("Replica").teleport(slot(number, driver))
		await seconds(3.0)
		game.stall(2, false)
		await seconds(3.0)
		check_on_grid(number, "race %d" % number)


func make_car(driver):
	var body = Props.racer()
	body.name = str(driver)
	var replica = VehicleReplica.new()
	replica.name = "Replica"
	body.add_child(replica)
	body.set_multiplayer_authority(driver)
	return body


static func _scene_of(root):
	for node in root.find_children("*", "", true, false):
		node.owner = root
	return packed(root)


## A track with a grid, which `load` finds by its path for as long as the scene is kept.
func _track_scene(number):
	var track = Node3D.new()
	track.add_child(Node3D.new())
	track.get_child(0).name = "Grid"
	for driver in DRIVERS:
		var marker = Marker3D.new()
		marker.transform = slot(number, driver)
		track.get_child(0).add_child(marker, true)
	var scene = _scene_of(track)
	scene.take_over_path("res://track_%d.tscn" % number)
	return scene


func test_the_manuals_script_changes_tracks():
	var body = make_car(1)
	body.get_node("Replica").name = "VehicleReplica"
	var car_scene = _scene_of(body)
	new_game(250.0)
	game.prepare = func(peer):
		var rules = preload("res://support/recipes/tracks.gd").new()
		rules.name = "Rules"
		rules.car_scene = car_scene
		rules.network = peer.network
		peer.add_child(rules)
	await game.gather([1, 2, 3])
	for number in 3:
		var scene = _track_scene(number)
		game.peers[1].get_node("Rules").change_track.rpc(scene.resource_path, DRIVERS)
		await seconds(3.0)
		for peer in game.peers.values():
			peer.set_meta("track", peer.get_node("Rules/Track"))
		check_on_grid(number, "track %d" % number)


func test_a_replica_follows_again_when_only_the_host_makes_its_own_car_anew():
	new_game()
	await game.gather([1, 2])
	game.spawn("Bot", 1)
	await seconds(3.0)
	game.car("Bot", 1).free()
	game.spawn_on(1, "Bot", 1, Vector2(50.0, 0.0))
	await seconds(3.0)
	check(is_shown(game.car("Bot", 2)), "it must be shown again")
	check_less(spread("Bot", 1), 0.1, "gap")
