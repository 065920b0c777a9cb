extends "limited_peer.gd"
## A peer whose uplink can hold back or lose what it sends. Reliable packets are never lost.

enum Uplink { OPEN, HOLDING, LOSING }

var uplink = Uplink.OPEN

var _held = []
var _target = 0


func _init(inner):
	super(inner, {})


func _put_packet_script(bytes):
	if uplink != Uplink.LOSING or _inner.transfer_mode == TRANSFER_MODE_RELIABLE:
		_held.append([bytes, _target, _inner.transfer_mode, _inner.transfer_channel])
	_release()
	return OK


func _set_target_peer(peer):
	_target = peer


func _release():
	while uplink == Uplink.OPEN and _held:
		var packet = _held.pop_front()
		_inner.set_target_peer(packet[1])
		_inner.transfer_mode = packet[2]
		_inner.transfer_channel = packet[3]
		_inner.put_packet(packet[0])
