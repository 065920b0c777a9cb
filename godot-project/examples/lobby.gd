extends HBoxContainer
## Hosts or joins a game on this machine.

signal hosted

const ADDRESS := "127.0.0.1"
const PORT := 24680

@onready var _status: Label = $Status


func _ready() -> void:
	multiplayer.connected_to_server.connect(hide)
	multiplayer.connection_failed.connect(_status.set_text.bind("No answer. Host a game first."))


func _host() -> void:
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip(ADDRESS)
	if peer.create_server(PORT) != OK:
		_status.text = "The port is taken. Join that game instead."
		return
	multiplayer.multiplayer_peer = peer
	hide()
	hosted.emit()


func _join() -> void:
	var peer := ENetMultiplayerPeer.new()
	peer.create_client(ADDRESS, PORT)
	multiplayer.multiplayer_peer = peer
	_status.text = "Joining…"
