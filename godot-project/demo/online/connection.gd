extends Node
## Hosts or joins over ENet or WebSocket, and says in plain words why that has ended.

## This peer listens, or has reached the host.
signal opened
## It is over. [param is_failure] unless there was a game first.
signal closed(reason: String, is_failure: bool)

const Endpoint := preload("endpoint.gd")

const MAX_CLIENTS := 15
## In real milliseconds.
const PATIENCE := 10_000
const CANNOT_HOST := "Cannot host on %s port %d: another program is using it%s. Pick another port."
const NO_ANSWER := (
	"No answer from %s over %s. Check the address and the port, that the host is running"
	+ " with the same transport and has room, and its firewall."
)
const BAD_ADDRESS := 'Cannot find "%s". Give a host name or an IP address, without the port.'
const HOST_GONE := "The host has quit, or the connection to it is lost."

var _endpoint: Endpoint
var _peer: MultiplayerPeer
var _give_up_at := INF


func _init(endpoint: Endpoint) -> void:
	_endpoint = endpoint


func _process(_delta: float) -> void:
	if Time.get_ticks_msec() > _give_up_at:
		_on_no_answer()


func _exit_tree() -> void:
	_hang_up()


func open() -> void:
	var problem := _join() if _endpoint.role == Endpoint.Role.JOIN else _listen()
	if problem:
		_peer = null
		closed.emit(problem, true)
		return
	multiplayer.peer_connected.connect(_on_peer_connected)
	multiplayer.connected_to_server.connect(_on_connected)
	# The peer cannot be dropped while it is being polled.
	multiplayer.connection_failed.connect(_on_no_answer, CONNECT_DEFERRED)
	multiplayer.server_disconnected.connect(_close.bind(HOST_GONE, false), CONNECT_DEFERRED)
	multiplayer.multiplayer_peer = _peer
	if _endpoint.role == Endpoint.Role.JOIN:
		_give_up_at = Time.get_ticks_msec() + PATIENCE
	else:
		opened.emit()


func _listen() -> String:
	var error: Error
	if _endpoint.websocket:
		var server := WebSocketMultiplayerPeer.new()
		error = server.create_server(_endpoint.port, _endpoint.bind_address)
		_peer = server
	else:
		# ENet would log an error of its own that does not say what is wrong.
		var probe := PacketPeerUDP.new()
		error = probe.bind(_endpoint.port, _endpoint.bind_address)
		probe.close()
		if error == OK:
			var server := ENetMultiplayerPeer.new()
			server.set_bind_ip(_endpoint.bind_address)
			error = server.create_server(_endpoint.port, MAX_CLIENTS)
			_peer = server
	if error == OK:
		return ""
	var doubt := ", or %s is not this machine's address" % _endpoint.bind_address
	var protocol := "TCP" if _endpoint.websocket else "UDP"
	return CANNOT_HOST % [protocol, _endpoint.port, "" if _endpoint.bind_address == "*" else doubt]


func _join() -> String:
	var address := _endpoint.address
	if address.is_empty() or (":" in address and not address.is_valid_ip_address()):
		return BAD_ADDRESS % address
	var error: Error
	if _endpoint.websocket:
		var client := WebSocketMultiplayerPeer.new()
		client.handshake_timeout = PATIENCE / 1000.0
		error = client.create_client("ws://" + _endpoint.describe())
		_peer = client
	else:
		var client := ENetMultiplayerPeer.new()
		error = client.create_client(address, _endpoint.port)
		_peer = client
	return "" if error == OK else BAD_ADDRESS % address


func _on_peer_connected(id: int) -> void:
	var enet := _peer as ENetMultiplayerPeer
	if enet and (id == 1 or multiplayer.is_server()):
		enet.get_peer(id).set_timeout(0, PATIENCE, PATIENCE)
	elif multiplayer.is_server() and multiplayer.get_peers().size() > MAX_CLIENTS:
		_peer.disconnect_peer.call_deferred(id)


func _on_connected() -> void:
	_give_up_at = INF
	opened.emit()


func _on_no_answer() -> void:
	_close(NO_ANSWER % [_endpoint.describe(), _endpoint.transport()], true)


func _close(reason: String, is_failure: bool) -> void:
	if _peer:
		_hang_up()
		closed.emit(reason, is_failure)


func _hang_up() -> void:
	_give_up_at = INF
	if _peer:
		multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
		_peer.close()
		_peer = null
