extends "res://online_case.gd"
## The scripts of docs/races-and-fights.md.

const ENGINES = ["jolt"]


## Gives each peer a node with this script and a gate, and returns those by peer.
func start(recipe, gate_name = "Finish", equip = func(_node, _id): pass):
	new_game(250.0)
	await game.gather([1, 2, 3])
	var nodes = {}
	for id in game.peers:
		var gate = ReplicaGate.new()
		gate.name = gate_name
		nodes[id] = load("res://support/recipes/%s.gd" % recipe).new()
		nodes[id].name = "Rules"
		nodes[id].network = game.network(id)
		nodes[id].add_child(gate)
		equip.call(nodes[id], id)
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


func test_a_clients_shot_scores_once_for_all_and_the_ball_is_put_back():
	var equip = func(node, id):
		game.spawn_on(id, "Ball", 1, Vector2.ZERO, 0.0, Props.ball.bind(0.75, 30.0))
		node.ball = game.replica("Ball", id)
		node.get_child(0).position.z = 15.0
	var pitches = await start("ball", "Goal", equip)
	game.spawn("Car", 2, Vector2(0.0, -20.0), 15.0)
	await seconds(4.0)
	check_equal(pitches.values().map(func(it): return it.goals), [1, 1, 1], "goals")
	check_less(game.car("Ball", 3).position.length(), 1.1, "distance from the spot")


func test_the_victim_of_a_crash_has_the_same_damage_everywhere():
	var rules = await start("damage")
	game.spawn("Victim", 3)
	game.spawn("Car", 2, Vector2(0.0, -20.0), 15.0)
	await seconds(3.0)
	for id in rules:
		check_equal(rules[id].damage.keys(), [game.replica("Victim", id)], "who is damaged")
		check_equal(rules[id].damage.values(), rules[1].damage.values(), "damage")
