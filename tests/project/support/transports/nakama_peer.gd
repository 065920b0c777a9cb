class_name NakamaMultiplayerPeer
extends "res://support/limited_peer.gd"
## As the peer of Nakama's bridge: all reach each other through a server, always reliably. Nobody
## can be kicked, and a peer exists for the others only once peer 1 has given it an id.

## The ids that the latest peer 1 has given out, each with whether its peer is still there.
static var _given = {}

var _ids


func _init(inner, _is_mesh):
	super(inner, {largest = 4096, relays = false, is_always_reliable = true})
	if inner.get_unique_id() == 1:
		_given = {}
	_ids = _given
	if inner.get_unique_id() == 1 or _ids.get(1):
		_ids[inner.get_unique_id()] = true


func _pass_on(id, event):
	if id in _ids and _get_unique_id() in _ids:
		_ids[id] = event == "peer_connected"
		super(id, event)


func _get_connection_status():
	return super() if _get_unique_id() in _ids else CONNECTION_CONNECTING


func _get_max_packet_size():
	return 1 << 24


func _disconnect_peer(_peer, _force):
	pass
