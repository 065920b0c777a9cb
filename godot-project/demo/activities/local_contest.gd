extends "activity.gd"
## A contest with each car on a peer of its own in this process. The user may take over the first.

const Contest := preload("../contest/contest.gd")
const LocalGame := preload("local_game.gd")
const Rules := preload("../contest/rules.gd")
const VehicleLook := preload("../looks/vehicle_look.gd")

## The peer of each car.
const PEERS: Array[int] = [2, 1, 3, 4, 5, 6]
const USER := 0
## The user's screen and the host's are shown.
const SCREENS := 2
const WATCHING := "Press an arrow key or WASD to take over the orange car."

var game: LocalGame
## Each peer's rules, by its id.
var rules: Dictionary[int, Rules] = {}

var _contest: Contest
## What the status line says after the keys.
var _note := ""


func _init(contest: Contest) -> void:
	_contest = contest


func _ready() -> void:
	var actors := _contest.scenario.actors
	for index in actors.size():
		actors[index].authority = PEERS[index]
	game = LocalGame.new(_contest.scenario, settings)
	game.run.recording = false
	game.screen_count = SCREENS
	add_child(game)
	await _complete(game.start.bind(_contest.create_landscape))

	for peer in game.run.peer_ids():
		_add_rules(peer)
	for index in actors.size():
		var driver := _contest.create_driver(rules[PEERS[index]], index)
		driver.takes_keys = index == USER
		driver.taken_over.connect(_tell.bind(_contest.help))
		add_child(driver)
	for index in SCREENS:
		_contest.present(rules[PEERS[index]], game.screens[index])
		for actor in actors.size():
			_mark(actor, PEERS[index])
	game.screens[USER].title += ": you"
	screens_changed.emit(game.screens)
	_tell(WATCHING)


func _add_rules(peer: int) -> void:
	var cars: Array[VehicleReplica] = []
	for actor in _contest.scenario.actors.size():
		cars.append(game.run.replica(actor, peer))
	rules[peer] = _contest.create_rules(game.run.stage.peers[peer].network, cars)
	game.run.stage.peers[peer].add_child(rules[peer])


## Name tags would cover what lies ahead. Override this to mark a car on a screen in another way.
func _mark(actor: int, peer: int) -> void:
	(game.run.body(actor, peer).get_node("Look") as VehicleLook).name_tag.hide()


func _tell(keys: String) -> void:
	status_changed.emit(("%s %s" % [keys, _note]).strip_edges())
