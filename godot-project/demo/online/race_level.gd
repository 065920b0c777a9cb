extends "level.gd"
## The online_race example over the demo's connection.

const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")
const Race := preload("res://examples/online_race/race.gd")
const RaceShow := preload("../race/race_show.gd")
const RACE := preload("res://examples/online_race/race.tscn")

const KEYS := "A bot drives your car until you press a key. " + RaceShow.HELP

var race: Race = RACE.instantiate()


func _ready() -> void:
	race.network = network
	race.loaded.connect(_on_loaded)
	add_child(Props.ground())
	add_child(race)
	if screen:
		var race_show := RaceShow.new(race, screen)
		race_show.has_lobby = true
		add_child(race_show)
		var key := settings.player_key
		race.enter("Host" if multiplayer.is_server() else "Player " + key.left(3), key)
		told.emit(KEYS)


func _replicas() -> Array[VehicleReplica]:
	var replicas: Array[VehicleReplica] = []
	for car in race.cars:
		replicas.append(car.replica)
	return replicas


func _on_loaded() -> void:
	for car in race.cars:
		car.autopilot = true
		_adopt(car.replica)
