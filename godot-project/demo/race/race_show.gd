extends Node
## Shows one peer's race on a screen, with the demo's scenery and cars, and a photo finish.

const CarModel := preload("../looks/car_model.gd")
const Ghost := preload("res://examples/online_race/ghost.gd")
const Landscape := preload("../looks/landscape.gd")
const PhotoFinish := preload("photo_finish.gd")
const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")
const Race := preload("res://examples/online_race/race.gd")
const Screen := preload("../screen.gd")
const VehicleLook := preload("../looks/vehicle_look.gd")
const GHOST := preload("res://examples/online_race/ghost.tscn")
const HUD := preload("res://examples/online_race/hud.tscn")
const LOBBY := preload("res://examples/online_race/lobby.tscn")

const HELP := "Arrows or WASD drive, Space brakes, R resets your car."
## The tracks lie within this many metres of the origin.
const CLEARING := 125.0

## Whether the players say for themselves when they are ready.
var has_lobby := false

var _race: Race
var _screen: Screen


func _init(race: Race, screen: Screen) -> void:
	name = "Show"
	_race = race
	_screen = screen
	screen.create_hud = _create_hud
	race.loaded.connect(_dress_cars)
	var ghost: Ghost = GHOST.instantiate()
	ghost.race = race
	ghost.folder = ""
	add_child(ghost)
	add_child(Landscape.new(0.0, [], CLEARING))


func _dress_cars() -> void:
	for car in _race.cars:
		for mesh: MeshInstance3D in car.find_children("*", "MeshInstance3D"):
			mesh.hide()
		if car.replica.body:
			# Its replica is of another node, and knows nothing of the wheels.
			car.add_child(CarModel.new(car.paint))
		else:
			var look := VehicleLook.new(car.replica, "car", Props.CAR_SIZE, car.paint)
			look.name_tag.hide()
			car.add_child(look)
	_screen.subject = _race.cars[maxi(_race.own_index(), 0)]
	_race.network.viewpoint = _screen.subject


func _create_hud(_for_screen: Screen) -> Control:
	var layer := Control.new()
	layer.set_anchors_preset(Control.PRESET_FULL_RECT)
	for scene: PackedScene in [HUD, LOBBY] if has_lobby else [HUD]:
		var part := scene.instantiate()
		part.set(&"race", _race)
		layer.add_child(part)
	layer.add_child(PhotoFinish.new(_race))
	return layer
