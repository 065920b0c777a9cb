extends Node3D
## The cars of the network game. The host adds and removes them, and a [MultiplayerSpawner] does the
## same on the clients, however late they join.

## On every peer, before the car enters the tree.
signal car_built(car: Car)

const Car := preload("car.gd")
const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")

const PARKED: Array[Car.Kind] = [Car.Kind.PARKED, Car.Kind.PARKED, Car.Kind.PARKED, Car.Kind.LOCKED]
const PARKED_PAINT := Color("c9ccd2")
const LOCKED_PAINT := Color("3a3d45")
const AI_CARS := 3
const AI_PAINT := Color("3fae6a")
## From the middle of the arena, in metres.
const AI_LANE := 40.0
const GRID_RADIUS := 24.0
const GRID_PLACES := 16

var _spawner := MultiplayerSpawner.new()
## The peer for whom each player's car was added, and its place on the grid.
var _owners: Dictionary[Car, int] = {}
var _places: Dictionary[Car, int] = {}
var _cars_added := 0


func _init() -> void:
	name = "Fleet"
	_spawner.name = "Spawner"
	_spawner.spawn_path = ^".."
	_spawner.spawn_function = _build
	add_child(_spawner)


## Removes the cars of those who have left, unless someone else is driving them.
func _physics_process(_delta: float) -> void:
	for car: Car in _owners.keys():
		var is_here := _owners[car] == 1 or _owners[car] in multiplayer.get_peers()
		if not is_here and car.replica.get_driver() == 0:
			_owners.erase(car)
			_places.erase(car)
			car.queue_free()


func cars() -> Array[Car]:
	var found: Array[Car] = []
	found.assign(get_children().filter(func(child: Node) -> bool: return child is Car))
	return found


## Adds the parked cars and the AI cars. For the host.
func populate() -> void:
	for index in PARKED.size():
		var start := Props.standing(Vector2((index - 1.5) * 4.0, 0.0), 0.0)
		var paint := LOCKED_PAINT if PARKED[index] == Car.Kind.LOCKED else PARKED_PAINT
		_add(PARKED[index], start, paint, 1)
	for index in AI_CARS:
		var start := Props.standing(Vector2(0.0, AI_LANE), PI / 2.0)
		_add(Car.Kind.AI, start.rotated(Vector3.UP, TAU * index / AI_CARS), AI_PAINT, 1)


## Adds a car with [param peer] at the wheel, at the first free place on the grid. For the host.
func add_player(peer: int) -> void:
	var place := 0
	while place in _places.values():
		place += 1
	var start := Props.standing(Vector2(0.0, -GRID_RADIUS), 0.0)
	start = start.rotated(Vector3.UP, TAU * place / GRID_PLACES)
	# It drops from above whatever may stand there.
	start.origin.y += 1.2
	var paint := Color.from_hsv(fmod(0.04 + place * 0.55, 1.0), 0.8, 0.94)
	var car := _add(Car.Kind.PLAYER, start, paint, peer)
	_owners[car] = peer
	_places[car] = place


func _add(kind: Car.Kind, start: Transform3D, paint: Color, authority: int) -> Car:
	_cars_added += 1
	return _spawner.spawn([_cars_added, kind, start, paint, authority])


func _build(details: Array) -> Car:
	var car := Car.new(details[1], details[2], details[3])
	car.name = "Car%d" % details[0]
	car.set_multiplayer_authority(details[4])
	car_built.emit(car)
	return car
