extends "res://online_case.gd"
## A handler of any signal may kick a peer, close the connection, or free the network or a car.

const ENGINES = ["jolt"]
const SIGNALS = [
	"driver_changed",
	"authority_changed",
	"seat_refused",
	"teleported",
	"collided",
	"violation",
	"recording_saved",
	"host_changed",
	"property_validator",
	"teleport_validator",
]


## Has peer 1 run `action` the first time that `event` comes, and plays on.
func provoke(event, action):
	new_game(0.0)
	game.link.loss = 0.0
	game.link.mesh = true
	await game.gather([1, 2, 3, 4])
	spawn_gadget("Car", 2, ["livery"])
	spawn_gadget("Other", 4, [], [], Vector2(20, 0))
	await seconds(0.5)
	var calls = []
	var handler = func(_a = 0, _b = 0, _c = 0, _d = 0):
		calls.append(event)
		if calls.size() == 1:
			action.call()
		return true
	var network = game.network(1)
	var replica = game.replica("Car", 1)
	if event.ends_with("validator"):
		network.set(event, handler)
	else:
		(network if network.has_signal(event) else replica).connect(event, handler)
	cause(event, network, replica)
	await seconds(1.5)
	check(not calls.is_empty(), event + " must come")


func cause(event, network, replica):
	match event:
		"driver_changed", "authority_changed":
			replica.assign_driver(3)
		"seat_refused":
			replica.request_driver_seat()
		"teleported", "teleport_validator":
			game.replica("Car", 2).teleport(Props.standing(Vector2(5, 0), 0.0))
		"collided":
			game.peers[1].add_child(
				Props.block(
					Vector3(4, 2, 1), replica.get_parent().transform.translated(Vector3.BACK * 5.0)
				)
			)
		"violation":
			expect_message("it has jumped too far")
			game.car("Car", 2).position.x -= 500.0
		"recording_saved":
			network.save_recording("user://handlers.vrec")
		"host_changed":
			network.host_peer = 3
		"property_validator":
			game.car("Car", 2).livery = "blue"


func test_kicking_a_peer():
	for event in SIGNALS:
		await provoke(event, func(): game.peers[1].api.disconnect_peer(2))
		check_less(
			game.car("Other", 1).position.distance_to(game.car("Other", 4).position), 0.3, "gap"
		)


func test_clearing_the_peer():
	for event in SIGNALS:
		await provoke(event, func(): game.peers[1].api.multiplayer_peer = null)
		check(game.network(4).host_peer != 1, "another must host after " + event)


## A node cannot be freed at once inside its own signal, but it can leave the tree.
func discard(node):
	node.get_parent().remove_child(node)
	node.queue_free()


func test_freeing_the_network():
	for event in SIGNALS:
		await provoke(
			event,
			func():
				var network = game.network(1)
				if network.has_signal(event):
					discard(network)
				else:
					network.free()
				game.peers[1].api.multiplayer_peer = null
				for label in ["Car", "Other"]:
					game.car(label, 1).queue_free()
		)
		check(game.network(4).host_peer != 1, "another must host after " + event)


func test_freeing_the_car():
	for event in SIGNALS:
		await provoke(event, func(): discard(game.car("Car", 1)))
		check_less(
			game.car("Other", 1).position.distance_to(game.car("Other", 4).position), 0.3, "gap"
		)


func test_a_simulated_peer_can_be_cleared_as_it_reports_a_disconnect():
	for id in [1, 2]:
		new_game()
		await game.gather([1, 2])
		game.spawn("Car", 2)
		await seconds(1.0)
		var api = game.peers[id].api
		api.peer_disconnected.connect(func(_gone): api.multiplayer_peer = null, CONNECT_ONE_SHOT)
		game.leave(3 - id)
		await seconds(1.0)
		check(
			not api.has_multiplayer_peer() and game.car("Car", id).visible, "it must play on alone"
		)
