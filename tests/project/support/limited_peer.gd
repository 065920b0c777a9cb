extends MultiplayerPeerExtension
## A peer of a `SimulatedLink` with another transport's limits.

## The largest packet that it takes.
var largest = 1 << 24
## Whether it says so. Godot does not pass on what a native transport says.
var states_largest = false
## It refuses whatever does not fit in a buffer of this many bytes, which empties at `drain` a poll.
var buffer = INF
var drain = INF
var relays = true
## Whether it sends all reliably, whatever it is asked.
var is_always_reliable = false
## How many packets it has refused for their size, and for a full buffer.
var oversized = 0
var overflowed = 0

var _inner
var _buffered = 0.0


func _init(inner, limits):
	_inner = inner
	for key in limits:
		set(key, limits[key])
	inner.peer_connected.connect(_pass_on.bind("peer_connected"))
	inner.peer_disconnected.connect(_pass_on.bind("peer_disconnected"))


func _pass_on(id, event):
	emit_signal(event, id)


func _put_packet_script(bytes):
	if bytes.size() > largest:
		oversized += 1
		return ERR_INVALID_PARAMETER
	if _buffered + bytes.size() > buffer:
		overflowed += 1
		return ERR_OUT_OF_MEMORY
	_buffered += bytes.size()
	return _inner.put_packet(bytes)


func _poll():
	_buffered = maxf(_buffered - drain, 0.0)
	_inner.poll()


func _get_max_packet_size():
	return largest if states_largest else 0


func _is_server_relay_supported():
	return relays


func _get_packet_script():
	return _inner.get_packet()


func _get_available_packet_count():
	return _inner.get_available_packet_count()


func _get_packet_peer():
	return _inner.get_packet_peer()


func _get_packet_channel():
	return _inner.get_packet_channel()


func _get_packet_mode():
	return _inner.get_packet_mode()


func _set_transfer_channel(channel):
	_inner.transfer_channel = channel


func _set_transfer_mode(mode):
	_inner.transfer_mode = TRANSFER_MODE_RELIABLE if is_always_reliable else mode


func _set_target_peer(peer):
	_inner.set_target_peer(peer)


func _get_unique_id():
	return _inner.get_unique_id()


func _get_connection_status():
	return _inner.get_connection_status()


func _disconnect_peer(peer, force):
	_inner.disconnect_peer(peer, force)


func _close():
	_inner.close()
