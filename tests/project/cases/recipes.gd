extends "res://online_case.gd"
## The scripts of docs/races-and-fights.md.

const ENGINES = ["jolt"]


## Gives each peer a node with this script and a gate, and returns those by peer.
func start(recipe):
	new_game(250.0)
	await game.gather([1, 2, 3])
	var nodes = {}
	for id in game.peers:
		var gate = ReplicaGate.new()
		gate.name = "Finish"
		nodes[id] = load("res://support/recipes/%s.gd" % recipe).new()
		nodes[id].name = "Rules"
		nodes[id].network = game.network(id)
		nodes[id].add_child(gate)
		game.peers[id].add_child(nodes[id])
	return nodes


func test_the_race_is_won_by_a_hands_breadth_on_every_peer():
	var races = await start("race")
	for id in game.peers:
		game.spawn("Car%d" % id, id, Vector2(id * 4.0 - 8.0, -10.0 + id * 0.1))
	await seconds(1.0)
	var drive = func(peer):
		game.car("Car%d" % peer.id, peer.id).engine_force = (
			1500.0 * float(races[peer.id].has_started())
		)
	game.ticked.connect(drive)
	races[1].count_down()
	await seconds(7.5)
	for race in races.values():
		var order = race.results.keys().map(func(it): return str(it.get_parent().name))
		check_equal(order, ["Car3", "Car2", "Car1"], "order")
		check_equal(race.results.values(), races[1].results.values(), "times")


func test_a_shot_at_a_fast_car_hits_where_it_is_seen_and_misses_behind_that():
	for behind in [0.0, 2.6]:
		var guns = await start("gun")
		game.spawn("Car", 2, Vector2.ZERO, 35.0, Props.vehicle)
		await seconds(2.0)
		var from = game.car("Car", 3).position + Vector3(-30.0, 0.0, -behind)
		guns[3].fire(game.replica("Car", 3), from, Vector3.RIGHT)
		await seconds(1.5)
		check_equal(game.car("Car", 2).position.x > 1.0, behind == 0.0, "whether it is thrown")
