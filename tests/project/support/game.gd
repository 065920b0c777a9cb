extends "res://addons/vehicle_replica/test_kit/stage.gd"
## Peers that come and go at any time, with cars that any of them may spawn at its own moment.

const Props = preload("res://addons/vehicle_replica/test_kit/props.gd")

## Each `violation` on any peer, as [peer, kind].
var violations = []
## Called with each peer that joins, before it connects.
var prepare = func(_peer): pass
## Turns a peer of the link into the one that is used.
var transport = func(link_peer): return link_peer


func join(id):
	var peer = add_peer(id, false)
	peer.add_child(Props.ground())
	_equip(peer)
	peer.api.multiplayer_peer = transport.call(link.create_peer(id))
	return peer


## Each joins at a time of its own, and then all have the time to set their clocks.
func gather(ids):
	for id in ids:
		join(id)
		await run_for(0.12)
	await run_for(1.0)


## Frees the peer's network and makes another, as when that is part of a level.
func renew_network(id):
	var peer = peers[id]
	peer.network.free()
	peer.network = VehicleNetwork.new()
	peer.network.name = "VehicleNetwork"
	peer.add_child(peer.network)
	_equip(peer)


func _equip(peer):
	peer.network.violation.connect(func(who, _replica, kind): violations.append([who, kind]))
	prepare.call(peer)


func leave(id):
	peers[id].api.multiplayer_peer.close()
	peers[id].free()
	peers.erase(id)


## The peer's whole machine stands still, or goes on. Its connections stay.
func stall(id, is_stalled):
	var peer = peers[id]
	peer.ticks_a_frame = 1 << 30 if is_stalled else 1
	peer.set_running(not is_stalled)


## Puts a car on every peer. `make` gives its body, and `equip` is called with its replica.
func spawn(label, authority, spot = Vector2.ZERO, speed = 0.0, make = Props.racer, equip = null):
	for id in peers:
		spawn_on(id, label, authority, spot, speed, make, equip)


func spawn_on(id, label, authority, spot, speed = 0.0, make = Props.racer, equip = null):
	var body = make.call()
	body.name = label
	body.transform = Props.standing(spot, 0.0)
	body.set("linear_velocity", Vector3.BACK * speed)
	var node = VehicleReplica.new()
	node.name = "Replica"
	body.add_child(node)
	body.set_multiplayer_authority(authority)
	if equip:
		equip.call(node)
	peers[id].add_child(body)


## Gives a car on one peer an attached body named "Trailer".
func hitch_trailer(label, id):
	var body = Props.crate(Vector3.ONE, 20.0)
	body.name = "Trailer"
	body.position = car(label, id).position + Vector3.FORWARD * 3.0
	body.linear_velocity = car(label, id).linear_velocity
	peers[id].add_child(body)
	var hitch = Generic6DOFJoint3D.new()
	hitch.position = body.position
	hitch.node_a = car(label, id).get_path()
	hitch.node_b = body.get_path()
	peers[id].add_child(hitch)
	replica(label, id).attached_bodies.append(body)


func car(label, id):
	return peers[id].get_node(label)


func replica(label, id):
	return car(label, id).get_node("Replica")


func network(id):
	return peers[id].network


## What `ask` says of each peer's id.
func each(ask):
	return peers.keys().map(ask)


static func serve(node):
	node.authority_mode = VehicleReplica.SERVER
	node.controls = Props.controls(Props.CAR_MASS)


static func synced(path, is_reliable = false):
	var property = SyncedProperty.new()
	property.path = path
	property.reliable = is_reliable
	return property
