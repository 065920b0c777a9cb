extends "level.gd"
## The arena, with a car for each player, AI cars, and parked cars to get into.

const Arena := preload("../driving/arena.gd")
const Car := preload("car.gd")
const Fleet := preload("fleet.gd")
const Landscape := preload("../looks/landscape.gd")
const Player := preload("player.gd")
const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")
const VehicleLook := preload("../looks/vehicle_look.gd")

var fleet := Fleet.new()
## None on a dedicated server.
var player: Player


func _ready() -> void:
	add_child(Props.ground())
	for barrier in Arena.barriers():
		add_child(barrier.call())
	fleet.car_built.connect(_on_car_built)
	add_child(fleet)
	if screen:
		_add_player()


func begin() -> void:
	network.teleport_validator = Arena.allows_reset
	multiplayer.peer_connected.connect(fleet.add_player)
	fleet.populate()
	if player:
		fleet.add_player(1)


func _replicas() -> Array[VehicleReplica]:
	var replicas: Array[VehicleReplica] = []
	for car in fleet.cars():
		replicas.append(car.replica)
	return replicas


func _add_player() -> void:
	var landscape := Landscape.new(Arena.RADIUS + 2.0)
	landscape.paint_obstacles(self)
	add_child(landscape)
	player = Player.new(fleet)
	player.told.connect(told.emit)
	player.car_changed.connect(func() -> void: screen.subject = player.car)
	add_child(player)


func _on_car_built(car: Car) -> void:
	_adopt(car.replica)
	if player:
		car.add_child(VehicleLook.new(car.replica, "car", Props.CAR_SIZE, car.paint))
