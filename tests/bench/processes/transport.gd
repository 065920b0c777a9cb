extends RefCounted
## Makes a job's [MultiplayerPeer], on loopback only.
##
## A job may list a mesh's [code]ids[/code], and give an ENet server [code]max_channels[/code]
## and an ENet client [code]out_bandwidth[/code].

const LOOPBACK := "127.0.0.1"

var peer: MultiplayerPeer

## The links of a mesh that are not up yet, by the id of the peer at their other end.
var _pending: Dictionary[int, ENetConnection] = {}


func _init(job: Dictionary) -> void:
	var error := OK
	if job.transport == "websocket":
		var socket := WebSocketMultiplayerPeer.new()
		if job.index == 0:
			error = socket.create_server(job.port, LOOPBACK)
		else:
			error = socket.create_client("ws://%s:%d" % [LOOPBACK, job.port])
		peer = socket
	else:
		var enet := ENetMultiplayerPeer.new()
		enet.set_bind_ip(LOOPBACK)
		if job.transport == "mesh":
			var ids: Array = job.get("ids", range(1, job.players + 1))
			error = enet.create_mesh(ids[job.index])
			_open_links(job.index, job.links, ids)
		elif job.index == 0:
			error = enet.create_server(job.port, job.players, job.get("max_channels", 0))
		else:
			error = enet.create_client(LOOPBACK, job.port, 0, 0, job.get("out_bandwidth", 0))
		peer = enet
	if error != OK:
		push_error("cannot open the transport: " + error_string(error))


## Adds to a mesh the links that have come up.
func poll() -> void:
	for id: int in _pending.keys():
		if _pending[id].service()[0] == ENetConnection.EVENT_CONNECT:
			(peer as ENetMultiplayerPeer).add_mesh_peer(id, _pending[id])
			_pending.erase(id)


## Each link is the index of the peer that listens, that of the one that calls, and the port.
func _open_links(index: int, links: Array, ids: Array) -> void:
	for link: Array in links:
		var connection := ENetConnection.new()
		if link[0] == index:
			connection.create_host_bound(LOOPBACK, link[2], 1)
			_pending[int(ids[link[1]])] = connection
		elif link[1] == index:
			connection.create_host_bound(LOOPBACK, 0, 1)
			connection.connect_to_host(LOOPBACK, link[2])
			_pending[int(ids[link[0]])] = connection
