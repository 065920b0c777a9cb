extends Node3D
## What the rules of all contests have in common. Each peer has one at the same path. The host's
## decides, and tells the others how things stand, however late they join.

## The host has told how things stand.
signal changed

## From lining up to the start, in seconds.
const COUNTDOWN := 3.5

var network: VehicleNetwork
var cars: Array[VehicleReplica]
## The world time from which the cars may drive. A time, unlike a signal to go, is the same moment
## on every peer.
var start_time := INF


func _init(peers_network: VehicleNetwork, peers_cars: Array[VehicleReplica]) -> void:
	name = "Rules"
	network = peers_network
	cars = peers_cars


func _ready() -> void:
	set_physics_process(multiplayer.is_server())
	if multiplayer.is_server():
		multiplayer.peer_connected.connect(_publish)
		start_round()


func _physics_process(delta: float) -> void:
	_referee(delta)


func now() -> float:
	return network.get_world_time()


func has_started() -> bool:
	return now() >= start_time


func body(index: int) -> VehicleBody3D:
	return cars[index].get_parent()


## The index of the car whose body is [param node], or -1.
func index_of(node: Node) -> int:
	return cars.find_custom(func(car: VehicleReplica) -> bool: return car.get_parent() == node)


## Lines the cars up and starts the countdown. For the host.
func start_round() -> void:
	_line_up()
	start_time = now() + COUNTDOWN
	_publish()


## Has the host put a car back on its wheels. For the peer that drives it.
func ask_for_reset(index: int) -> void:
	_reset.rpc_id(1, index)


## Override this to put everything in its place for a start. It runs on the host.
func _line_up() -> void:
	pass


## Override this for what the host checks in each tick.
func _referee(_delta: float) -> void:
	pass


## Override this to say where a reset puts a car.
func _reset_place(index: int) -> Transform3D:
	return body(index).global_transform


## Override this to add to the properties that the host tells the others.
func _shared_properties() -> Array[StringName]:
	return [&"start_time"]


## Tells [param peer], or else everyone, how things stand. For the host.
func _publish(peer: int = 0) -> void:
	var values: Array[Variant] = []
	for property in _shared_properties():
		values.append(get(property))
	_receive.rpc_id(peer, values)


@rpc("call_local")
func _receive(values: Array) -> void:
	var properties := _shared_properties()
	for index in properties.size():
		set(properties[index], values[index])
	changed.emit()


@rpc("any_peer", "call_local")
func _reset(index: int) -> void:
	if not multiplayer.is_server() or index < 0 or index >= cars.size() or not has_started():
		return
	if multiplayer.get_remote_sender_id() in [1, cars[index].get_driver()]:
		# It drops from above whatever may stand there.
		cars[index].teleport(_reset_place(index).translated(Vector3.UP * 1.2))
