extends "res://online_case.gd"
## Several players on one peer, as docs/seats.md has it.

const ENGINES = ["jolt"]
const CarScript = preload("res://support/recipes/split_screen.gd")


## Gives each peer two cars, named after it and its player.
func start(ids, is_served):
	for action in ["left_", "right_", "back_", "forward_"]:
		for player in ["1", "2"].filter(func(it): return not InputMap.has_action(action + it)):
			InputMap.add_action(action + player)
	new_game()
	game.prepare = func(peer): peer.network.enforce_checks = true
	await game.gather(ids)
	for id in ids:
		for driver in ids:
			for player in [1, 2]:
				add_car(id, driver, player, is_served)
	await seconds(2.0)


func add_car(id, driver, player, is_served):
	var body = Props.racer()
	body.set_script(CarScript)
	body.name = "%d_%d" % [driver, player]
	body.transform = Props.standing(Vector2(driver * 20.0 + player * 6.0, 0.0), 0.0)
	var replica = VehicleReplica.new()
	replica.name = "VehicleReplica"
	if is_served:
		Game.serve(replica)
	body.add_child(replica)
	game.peers[id].add_child(body)


func test_each_player_drives_their_own_car_and_all_peers_see_that():
	for case in [[[1], false], [[1, 2, 3], false], [[1, 2, 3], true]]:
		await start(case[0], case[1])
		for player in [1, 2]:
			Input.action_press("forward_%d" % player)
			await seconds(2.0)
			Input.action_release("forward_%d" % player)
			await seconds(1.0)
			for driver in game.peers:
				for other in [1, 2]:
					var label = "%d_%d" % [driver, other]
					var has_left = game.car(label, driver).position.z > 5.0
					check_equal(has_left, other <= player, "whether %s has left" % label)
					check_less(spread(label, driver), 0.3, "gap of " + label)
		check_equal(game.violations, [], "violations")


func test_a_peer_that_returns_gets_both_its_seats_back():
	await start([1, 2], false)
	game.network(1).set_player_key(2, "the sofa")
	game.leave(2)
	await game.gather([7])
	for player in [1, 2]:
		add_car(7, 2, player, false)
	game.network(1).set_player_key(7, "the sofa")
	await seconds(1.0)
	for label in ["2_1", "2_2"]:
		check(game.car(label, 7).get_node("VehicleReplica").is_driven_here(), label + " is empty")
