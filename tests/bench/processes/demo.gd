extends "process.gd"
## Runs the demo as its command line says, works its keys, and prints what comes of that.
##
## A client drives off, gets out, and takes the first parked car. Every peer prints who is in which
## car and who has driven how far.

const ArenaLevel := preload("res://demo/online/arena_level.gd")
const Car := preload("res://demo/online/car.gd")
const Demo := preload("res://demo/demo.gd")
const Level := preload("res://demo/online/level.gd")
const NetworkGame := preload("res://demo/activities/network_game.gd")
const DEMO := preload("res://demo/demo.tscn")

const FAR := 5.0

var _demo: Demo = DEMO.instantiate()
var _first_seen: Dictionary[String, Vector3] = {}


func _begin() -> void:
	root.add_child(_demo)
	physics_frame.connect(_on_tick)


func _on_tick() -> void:
	var online := _demo.activity as NetworkGame
	if online and is_instance_valid(online.level):
		_watch(online.level)


func _watch(level: Level) -> void:
	var game := level as ArenaLevel
	var shown := game.fleet.cars().filter(func(car: Car) -> bool: return car.visible)
	say_once("shows %d cars" % shown.size())
	for car: Car in shown:
		var kind: String = Car.Kind.find_key(car.kind)
		var moved: Vector3 = car.position - _first_seen.get_or_add(car.name, car.position)
		if moved.length() > FAR:
			say_once("moved: %s %s" % [kind, "here" if car.is_multiplayer_authority() else "afar"])
		if car.replica.get_driver() != 0:
			say_once("driven: " + kind)
	if game.player and job.get("drives", false):
		_play(game)


func _play(game: ArenaLevel) -> void:
	var car := game.player.car
	if not is_instance_valid(car) or Engine.get_physics_frames() % 20 != 0:
		return
	var is_done_with_own := "moved: PLAYER here" in _said
	if game.player.is_driving():
		# Backwards, away from the parked cars.
		_key(KEY_DOWN, true)
		if car.kind == Car.Kind.PLAYER and is_done_with_own:
			_tap(KEY_E)
	elif is_done_with_own:
		_tap(KEY_E if car.kind == Car.Kind.PARKED else KEY_Q)


func _tap(code: Key) -> void:
	_key(code, true)
	_key(code, false)


func _key(code: Key, pressed: bool) -> void:
	var event := InputEventKey.new()
	event.physical_keycode = code
	event.pressed = pressed
	Input.parse_input_event(event)
