extends Node3D
## Hosts or joins over WebSocket, which browsers and native games share.
##
## Options after "--" on the command line: --server, --host or --join=ws://ADDRESS:PORT;
## --port=NUMBER and --bind=ADDRESS to listen at; --laps=NUMBER; --name=TEXT; and --autopilot, a
## player that plays by itself.

const Race := preload("race.gd")
const State := preload("state.gd")

const PORT := 24680
const MAX_PLAYERS := 32
const PLAYER_FILE := "user://player.cfg"

var _options: Dictionary[String, String] = {}
var _player := ConfigFile.new()
var _phase := State.Phase.LOBBY

@onready var _race: Race = $Race
@onready var _name: LineEdit = %Name
@onready var _address: LineEdit = %Address
@onready var _menu: Control = %Menu


func _ready() -> void:
	for argument in OS.get_cmdline_user_args():
		var parts := argument.trim_prefix("--").split("=", true, 1)
		_options[parts[0]] = parts[-1]
	_player.load(PLAYER_FILE)
	_name.text = _options.get("name", _player.get_value("player", "name", "Player"))
	_address.text = _options.get("join", "ws://127.0.0.1:%d" % PORT)
	_race.laps = maxi(int(_options.get("laps", _race.laps)), 1)
	_race.changed.connect(_on_race_changed)
	_race.loaded.connect(_on_race_loaded)
	# Clients talk to the host alone.
	(multiplayer as SceneMultiplayer).server_relay = false
	multiplayer.peer_connected.connect(_on_peer_connected)
	multiplayer.connected_to_server.connect(_enter)
	multiplayer.connection_failed.connect(_end.bind("No answer from there."), CONNECT_DEFERRED)
	multiplayer.server_disconnected.connect(_end.bind("The connection is lost."), CONNECT_DEFERRED)
	if OS.has_feature("web"):
		(%Host as Button).text = "Race the bots"
	if "server" in _options or OS.has_feature("dedicated_server"):
		_listen()
	elif "host" in _options:
		_host()
	elif "join" in _options:
		_join()


## A browser cannot listen, so it races offline.
func _host() -> void:
	if OS.has_feature("web") or _listen():
		_enter()


func _listen() -> bool:
	var peer := WebSocketMultiplayerPeer.new()
	var port := int(_options.get("port", PORT))
	if peer.create_server(port, _options.get("bind", "*")) != OK:
		_end("Cannot listen on port %d. Is another game hosting there?" % port)
		return false
	multiplayer.multiplayer_peer = peer
	print("Listening on port %d." % port)
	_menu.hide()
	return true


func _join() -> void:
	var peer := WebSocketMultiplayerPeer.new()
	peer.handshake_timeout = 10.0
	if peer.create_client(_address.text.strip_edges()) != OK:
		_end("That is no address. Give one such as ws://127.0.0.1:%d." % PORT)
		return
	multiplayer.multiplayer_peer = peer
	(%Status as Label).text = "Joining…"


## The key is a saved secret with the name, so that two windows on one machine can be two players.
func _enter() -> void:
	var secret: String = _player.get_value("player", "secret", OS.get_entropy(16).hex_encode())
	_player.set_value("player", "secret", secret)
	_player.set_value("player", "name", _name.text)
	_player.save(PLAYER_FILE)
	_menu.hide()
	_race.enter(_name.text, secret + _name.text)


func _end(reason: String) -> void:
	multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
	_race.leave()
	print(reason)
	(%Status as Label).text = reason
	_menu.show()
	if DisplayServer.get_name() == "headless":
		get_tree().quit(1)


func _on_peer_connected(peer: int) -> void:
	if multiplayer.is_server() and multiplayer.get_peers().size() > MAX_PLAYERS:
		multiplayer.multiplayer_peer.disconnect_peer.call_deferred(peer)


func _on_race_loaded() -> void:
	for car in _race.cars:
		car.autopilot = "autopilot" in _options


func _on_race_changed() -> void:
	var state := _race.state
	if "autopilot" in _options:
		_race.get_ready()
	if state.phase == State.Phase.RESULTS and _phase != state.phase:
		for index in _race.order():
			var racer := state.racers[index]
			var time := "%.3f s" % racer.times[-1] if state.has_finished(racer) else "out"
			print("Result of race %d: %s, %s" % [state.number, racer.name, time])
	_phase = state.phase
