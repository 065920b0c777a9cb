extends "activity.gd"
## One peer of a game between processes: a host, a dedicated server or a client.

## The game is over, or could not begin.
signal ended(reason: String, is_failure: bool)

const ArenaLevel := preload("../online/arena_level.gd")
const Connection := preload("../online/connection.gd")
const Endpoint := preload("../online/endpoint.gd")
const FootballLevel := preload("../online/football_level.gd")
const Level := preload("../online/level.gd")
const NetworkMeter := preload("../online/network_meter.gd")
const Peer := preload("res://addons/vehicle_replica/test_kit/peer.gd")
const RaceLevel := preload("../online/race_level.gd")

## By default a machine below 7.5 frames a second loses ticks, and falls behind the host's clock.
const MOST_TICKS_A_FRAME := 30

## A world with a [MultiplayerAPI] and a [VehicleNetwork] of its own.
var peer := Peer.new()
## None on a client until the host has said which game it is.
var level: Level

var _endpoint: Endpoint
## It repeats the host's level on each client, however late that joins.
var _spawner := MultiplayerSpawner.new()
var _screen := Screen.new()
var _usual_ticks_a_frame := Engine.max_physics_steps_per_frame


func _init(endpoint: Endpoint) -> void:
	_endpoint = endpoint


func _ready() -> void:
	Engine.max_physics_steps_per_frame = MOST_TICKS_A_FRAME
	var connection := Connection.new(_endpoint)
	# Children leave the tree from last to first, so the addon says goodbye before this hangs up.
	peer.add_child(connection)
	peer.move_child(connection, 0)
	_spawner.name = "Spawner"
	_spawner.spawn_path = ^".."
	_spawner.spawn_function = _build_level
	peer.add_child(_spawner)
	add_child(peer)

	settings.changed.connect(_apply_settings)
	_apply_settings()
	if _endpoint.role == Endpoint.Role.JOIN:
		_announce("Joining %s over %s…" % [_endpoint.describe(), _endpoint.transport()])
	connection.opened.connect(_on_opened)
	connection.closed.connect(ended.emit)
	connection.open()


func _exit_tree() -> void:
	Engine.max_physics_steps_per_frame = _usual_ticks_a_frame


## A [SubViewport] gets no input by itself.
func _unhandled_key_input(event: InputEvent) -> void:
	peer.push_input(event)


## It gives up its port at once, as the next activity may want it.
func close() -> void:
	super()
	get_parent().remove_child(self)


func _on_opened() -> void:
	var is_host := peer.api.is_server()
	_screen.title = (
		"Hosting on port %d" % _endpoint.port if is_host else "Joined " + _endpoint.describe()
	)
	_announce("%s over %s." % [_screen.title, _endpoint.transport()])
	if is_host:
		peer.api.peer_connected.connect(func(id: int) -> void: print("Player %d joined." % id))
		peer.api.peer_disconnected.connect(func(id: int) -> void: print("Player %d left." % id))
		_spawner.spawn(_endpoint.game)
		level.begin()


func _build_level(game: Endpoint.Game) -> Level:
	match game:
		Endpoint.Game.RACE:
			level = RaceLevel.new()
		Endpoint.Game.FOOTBALL:
			level = FootballLevel.new()
		_:
			level = ArenaLevel.new()
	level.name = "Level"
	level.network = peer.network
	level.settings = settings
	if _endpoint.role != Endpoint.Role.SERVER:
		_give_screen()
	return level


func _give_screen() -> void:
	var meter := NetworkMeter.new(peer.network)
	add_child(meter)
	_screen.colour = Color("66b3ff")
	_screen.world = peer.find_world_3d()
	_screen.readout = meter.describe
	level.screen = _screen
	level.told.connect(status_changed.emit)
	level.ready.connect(_show_screen)
	level.screen_changed.connect(_show_screen)


func _show_screen() -> void:
	var screens: Array[Screen] = [_screen]
	screens_changed.emit(screens)


func _apply_settings() -> void:
	settings.apply_to_network(peer.network)


func _announce(text: String) -> void:
	print(text)
	status_changed.emit(text)
