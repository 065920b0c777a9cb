extends "activity.gd"
## Four players in the town's traffic, each chasing the next. All but the user are bots.

const Chaser := preload("../town/chaser.gd")
const Driver := preload("../driving/driver.gd")
const KeyboardDriver := preload("../driving/keyboard_driver.gd")
const Landscape := preload("../looks/landscape.gd")
const LocalGame := preload("local_game.gd")
const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")
const RoadCar := preload("../driving/road_car.gd")
const Scenario := preload("res://addons/vehicle_replica/test_kit/scenario.gd")
const Streets := preload("../town/streets.gd")

## The first is the user's.
const PEERS: Array[int] = [2, 1, 3, 4]

var game: LocalGame


func _ready() -> void:
	var scenario := Scenario.new()
	scenario.scenery = Streets.scenery()
	for index in PEERS.size():
		var actor := scenario.add_actor()
		actor.authority = PEERS[index]
		# At the kerb, clear of the lanes.
		var start := Props.standing(Vector2(Streets.INNER - 6.0, -15.0), 0.0)
		actor.start = start.rotated(Vector3.UP, index * PI / 2.0)
		actor.build = RoadCar.build
	game = LocalGame.new(scenario, settings)
	game.run.recording = false
	add_child(game)
	await _complete(game.start.bind(Landscape.new.bind(Streets.RADIUS)))

	game.run.stage.peers[1].network.teleport_validator = Streets.allows_reset
	for index in PEERS.size():
		var driver := _driver(index)
		driver.home = scenario.actors[index].start
		driver.bounds = Streets.RADIUS
		driver.reset_wanted.connect(game.run.replica(index, 1).teleport)
		add_child(driver)
	game.screens[0].title += ": you"
	screens_changed.emit(game.screens)
	status_changed.emit("Catch the blue car. " + KeyboardDriver.HELP)


func _driver(index: int) -> Driver:
	var peer := PEERS[index]
	var car: VehicleBody3D = game.run.body(index, peer)
	if index == 0:
		return KeyboardDriver.new(car, game.run.replica(index, peer))
	var prey: RigidBody3D = game.run.body((index + 1) % PEERS.size(), peer)
	return Chaser.new(car, game.run.replica(index, peer), prey)
