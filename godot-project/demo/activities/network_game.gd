extends "activity.gd"
## One peer of a game between processes: a host, a dedicated server or a client.

## The game is over, or could not begin.
signal ended(reason: String, is_failure: bool)

const Arena := preload("../driving/arena.gd")
const Car := preload("../online/car.gd")
const Connection := preload("../online/connection.gd")
const Endpoint := preload("../online/endpoint.gd")
const Fleet := preload("../online/fleet.gd")
const Landscape := preload("../looks/landscape.gd")
const NetworkMeter := preload("../online/network_meter.gd")
const Peer := preload("res://addons/vehicle_replica/test_kit/peer.gd")
const Player := preload("../online/player.gd")
const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")
const VehicleLook := preload("../looks/vehicle_look.gd")

## By default a machine below 7.5 frames a second loses ticks, and falls behind the host's clock.
const MOST_TICKS_A_FRAME := 30

## A world with a [MultiplayerAPI] and a [VehicleNetwork] of its own.
var peer := Peer.new()
var fleet := Fleet.new()
## None on a dedicated server.
var player: Player

var _endpoint: Endpoint
var _profile := ReplicaProfile.new()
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
	peer.add_child(Props.ground())
	for barrier in Arena.barriers():
		peer.add_child(barrier.call())
	peer.add_child(fleet)
	add_child(peer)

	fleet.car_built.connect(_on_car_built)
	settings.changed.connect(_apply_settings)
	_apply_settings()
	if _endpoint.role != Endpoint.Role.SERVER:
		_add_player()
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


func _add_player() -> void:
	var landscape := Landscape.new(Arena.RADIUS + 2.0)
	landscape.paint_obstacles(peer)
	peer.add_child(landscape)
	var meter := NetworkMeter.new(peer.network)
	add_child(meter)
	player = Player.new(fleet)
	player.told.connect(status_changed.emit)
	player.car_changed.connect(func() -> void: _screen.subject = player.car)
	peer.add_child(player)
	_screen.world = peer.find_world_3d()
	_screen.readout = meter.describe


func _on_opened() -> void:
	if peer.api.is_server():
		_screen.title = "Hosting on port %d" % _endpoint.port
		_announce("%s over %s." % [_screen.title, _endpoint.transport()])
		_run_the_game()
	else:
		_screen.title = "Joined " + _endpoint.describe()
		_announce("%s over %s." % [_screen.title, _endpoint.transport()])
	if player:
		_screen.colour = Color("66b3ff")
		var screens: Array[Screen] = [_screen]
		screens_changed.emit(screens)


func _run_the_game() -> void:
	peer.network.teleport_validator = Arena.allows_reset
	peer.api.peer_connected.connect(_on_peer_connected)
	peer.api.peer_disconnected.connect(func(id: int) -> void: print("Player %d left." % id))
	fleet.populate()
	if player:
		fleet.add_player(1)


func _on_peer_connected(id: int) -> void:
	print("Player %d joined." % id)
	fleet.add_player(id)


func _on_car_built(car: Car) -> void:
	car.replica.profile = _profile
	settings.apply_to_replica(car.replica)
	if player:
		car.add_child(VehicleLook.new(car.replica, "car", Props.CAR_SIZE, car.paint))


func _apply_settings() -> void:
	settings.apply_to_profile(_profile)
	settings.apply_to_network(peer.network)
	for car in fleet.cars():
		settings.apply_to_replica(car.replica)


func _announce(text: String) -> void:
	print(text)
	status_changed.emit(text)
