extends "level.gd"
## Football over a real network. Its cars are always there: the host gives each player a seat in
## one, and its bots drive the rest. Players for whom there is none watch until one is free.

const Football := preload("../football/football.gd")
const FootballRules := preload("../football/football_rules.gd")
const Footballer := preload("../football/footballer.gd")
const Paints := preload("../looks/paints.gd")
const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")
const Stadium := preload("../football/stadium.gd")
const VehicleLook := preload("../looks/vehicle_look.gd")

const SEATED := "Press an arrow key or WASD to take over the %s car."
const WATCHING := "You are watching, and will get the next car that is free."

var rules: FootballRules

var _scenario := Football.scenario()
var _cars: Array[VehicleReplica] = []


func _ready() -> void:
	add_child(Props.ground())
	for build in _scenario.scenery:
		add_child(build.call())
	for index in _scenario.actors.size():
		_add_car(index)
	rules = FootballRules.new(network, _cars)
	add_child(rules)
	for index in _cars.size():
		var driver := Footballer.new(rules, index)
		driver.takes_keys = screen != null
		driver.taken_over.connect(told.emit.bind(Footballer.HELP))
		add_child(driver)
	if screen:
		add_child(Stadium.new())
		_follow(0)
		Football.present(rules, screen)
		told.emit(WATCHING)


func _physics_process(_delta: float) -> void:
	if multiplayer.is_server():
		_seat_players()


func _replicas() -> Array[VehicleReplica]:
	return _cars


func _add_car(index: int) -> void:
	var actor := _scenario.actors[index]
	var car: VehicleBody3D = actor.build.call()
	car.name = "Car%d" % index
	car.transform = actor.start
	var replica := VehicleReplica.new()
	replica.name = "Replica"
	replica.starts_with_driver = false
	replica.controls = Props.controls(actor.mass)
	replica.driver_changed.connect(_on_driver_changed.bind(index))
	_adopt(replica)
	_cars.append(replica)
	car.add_child(replica)
	if screen:
		var look := VehicleLook.new(replica, actor.preset, actor.size, Paints.COLOURS[index])
		look.name_tag.hide()
		car.add_child(look)
	add_child(car)


func _seat_players() -> void:
	var drivers := _cars.map(func(car: VehicleReplica) -> int: return car.get_driver())
	var players := multiplayer.get_peers()
	if screen:
		players.insert(0, 1)
	for player in players:
		var free := drivers.find(0)
		if player not in drivers and free >= 0:
			drivers[free] = player
			_cars[free].assign_driver(player)


func _on_driver_changed(_from: int, to: int, index: int) -> void:
	if screen and to == multiplayer.get_unique_id():
		_follow(index)
		screen_changed.emit()
		told.emit(SEATED % Paints.NAMES[index].to_lower())


func _follow(index: int) -> void:
	screen.subject = rules.body(index)
	screen.colour = Paints.COLOURS[index]
	# A spectator has no car of their own near which the others would come at the full rate.
	network.viewpoint = screen.subject
