extends "../limited_peer.gd"
## As EOSG's peer: a packet begins with six bytes that name its sender, and the receiver believes
## them.

const HEADER = 6

## The id that it puts in its packets in place of its own, unless that is 0.
var poses_as = 0

var _inbox = []


func _init(inner, is_mesh):
	super(inner, {largest = 1170, relays = not is_mesh})


func _put_packet_script(bytes):
	var header = PackedByteArray()
	header.resize(HEADER)
	header.encode_u32(2, poses_as if poses_as else _get_unique_id())
	return super(header + bytes)


func _poll():
	super()
	while _inner.get_available_packet_count():
		var packet = {mode = _inner.get_packet_mode(), channel = _inner.get_packet_channel()}
		packet.bytes = _inner.get_packet()
		_inbox.append(packet)


func _get_available_packet_count():
	return _inbox.size()


func _get_packet_peer():
	return _inbox[0].bytes.decode_u32(2)


func _get_packet_channel():
	return _inbox[0].channel


func _get_packet_mode():
	return _inbox[0].mode


func _get_packet_script():
	return _inbox.pop_front().bytes.slice(HEADER)
