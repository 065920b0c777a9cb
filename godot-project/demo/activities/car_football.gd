extends "activity.gd"
## Car football in one process: the user on a client against a bot on the host.

const Football := preload("../football/football.gd")
const FootballRules := preload("../football/football_rules.gd")
const Footballer := preload("../football/footballer.gd")
const LocalGame := preload("local_game.gd")
const Stadium := preload("../football/stadium.gd")
const VehicleLook := preload("../looks/vehicle_look.gd")

## The peer of each car.
const PEERS: Array[int] = [2, 1]
const USER := 0
const WATCHING := "Press an arrow key or WASD to take over the orange car."
const AIM := " Score in the blue goal."

var game: LocalGame
## Each peer's rules, by its id.
var rules: Dictionary[int, FootballRules] = {}


func _ready() -> void:
	var scenario := Football.scenario()
	for index in PEERS.size():
		scenario.actors[index].authority = PEERS[index]
	game = LocalGame.new(scenario, settings)
	game.run.recording = false
	add_child(game)
	await _complete(game.start.bind(Stadium.new))

	for peer in game.run.peer_ids():
		_add_rules(peer)
	for index in PEERS.size():
		var driver := Footballer.new(rules[PEERS[index]], index)
		driver.takes_keys = index == USER
		driver.taken_over.connect(status_changed.emit.bind(Footballer.HELP + AIM))
		add_child(driver)
		Football.present(rules[PEERS[index]], game.screens[index])
	game.screens[USER].title += ": you"
	screens_changed.emit(game.screens)
	status_changed.emit(WATCHING + AIM)


func _add_rules(peer: int) -> void:
	var cars: Array[VehicleReplica] = []
	for actor in PEERS.size():
		cars.append(game.run.replica(actor, peer))
		# Name tags would cover what lies ahead.
		(game.run.body(actor, peer).get_node("Look") as VehicleLook).name_tag.hide()
	rules[peer] = FootballRules.new(game.run.stage.peers[peer].network, cars)
	game.run.stage.peers[peer].add_child(rules[peer])
