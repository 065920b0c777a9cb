extends "activity.gd"
## The user drives the client's car and a bot the host's, in an arena.

const Arena := preload("../driving/arena.gd")
const BotDriver := preload("../driving/bot_driver.gd")
const KeyboardDriver := preload("../driving/keyboard_driver.gd")
const Landscape := preload("../looks/landscape.gd")
const LocalGame := preload("local_game.gd")
const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")
const RoadCar := preload("../driving/road_car.gd")
const Scenario := preload("res://addons/vehicle_replica/test_kit/scenario.gd")

const USER := 0
const BOT := 1

var game: LocalGame


func _ready() -> void:
	var scenario := Scenario.new()
	scenario.scenery = Arena.barriers()
	_add_car(scenario, 2, Props.standing(Vector2(0, -20), 0.0))
	_add_car(scenario, 1, Props.standing(Vector2(0, 20), PI))
	game = LocalGame.new(scenario, settings)
	game.run.recording = false
	add_child(game)
	await _complete(game.start.bind(Landscape.new.bind(Arena.RADIUS + 2.0)))

	var run := game.run
	run.stage.peers[1].network.teleport_validator = Arena.allows_reset
	var keys := KeyboardDriver.new(run.body(USER, 2), run.replica(USER, 2))
	keys.home = scenario.actors[USER].start
	keys.reset_wanted.connect(run.replica(USER, 1).teleport)
	add_child(keys)
	# The bot knows only what its own peer shows: it aims at the replica of the user's car.
	add_child(BotDriver.new(run.body(BOT), run.replica(BOT), run.body(USER, 1)))
	game.screens[USER].title += ": you"
	game.screens[BOT].title += ": the bot"
	screens_changed.emit(game.screens)
	status_changed.emit(KeyboardDriver.HELP)


func _add_car(scenario: Scenario, peer: int, start: Transform3D) -> void:
	var actor := scenario.add_actor()
	actor.authority = peer
	actor.start = start
	actor.build = RoadCar.build
