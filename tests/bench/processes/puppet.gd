extends "process.gd"
## A player whose public methods a test calls.
##
## Every peer builds the same cars, since a [MultiplayerSpawner]'s would be freed when their host
## leaves. Whoever simulates a car laps in it. The job's [code]network[/code] holds properties for
## the [VehicleNetwork].

const LappingCar := preload("lapping_car.gd")
const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")
const Transport := preload("transport.gd")
const Witness := preload("witness.gd")

const FIRST_LANE := 30.0
const LANE_WIDTH := 7.0
const GRIP := 2.5
## What [method @GlobalScope.var_to_bytes] adds to an array of bytes.
const ARRAY_HEADER := 8

var _network := VehicleNetwork.new()
var _transport: Transport
var _witness: Witness
var _replicas: Array[VehicleReplica] = []


func _begin() -> void:
	_network.name = "VehicleNetwork"
	for property: String in job.get("network", {}):
		_network.set(property, type_convert(job.network[property], typeof(_network.get(property))))
	root.add_child(_network)
	root.add_child(Props.ground())
	_transport = Transport.new(job)
	get_multiplayer().multiplayer_peer = _transport.peer
	get_multiplayer().server_disconnected.connect(leave, CONNECT_DEFERRED)
	process_frame.connect(_transport.poll)
	for index: int in job.players:
		_add_car(index)
	_witness = Witness.new(_network, _replicas)
	root.add_child(_witness)


## What this peer sees now, and what has happened since [method start_watching].
func look() -> Dictionary:
	return _witness.describe()


func start_watching() -> void:
	_witness.forget()


func get_in(car: int) -> void:
	_replicas[car].request_driver_seat()


func hand_out_every_car(driver: int) -> void:
	for replica in _replicas:
		replica.assign_driver(driver)


## Gives each of [param cars] a random livery that is [param size] bytes long once it is encoded.
func paint(cars: Array, size: int) -> void:
	for car: int in cars:
		var livery := Crypto.new().generate_random_bytes(size - ARRAY_HEADER)
		_replicas[car].get_parent().set_meta(&"livery", livery)


## Moves [param car] further than the host's checks allow.
func cheat(car: int) -> void:
	_replicas[car].get_parent().position.x += 200.0


func kick(peer: int) -> void:
	_witness.note("kicked %d" % peer)
	_transport.peer.disconnect_peer(peer, true)


func kick_cheats() -> void:
	_network.violation.connect(kick.unbind(2))


func leave() -> void:
	_transport.peer.close()
	get_multiplayer().multiplayer_peer = OfflineMultiplayerPeer.new()


## Kills this process, with SIGKILL on Unix, as soon as it has answered.
func die() -> void:
	OS.kill.call_deferred(OS.get_process_id())


## Makes ENet give up on any peer that is silent for this long.
func set_timeout(milliseconds: int) -> void:
	for peer in get_multiplayer().get_peers():
		_enet().get_peer(peer).set_timeout(0, milliseconds, milliseconds)


func lift_bandwidth_limit() -> void:
	_enet().host.bandwidth_limit(0, 0)


## The interval, acceleration and deceleration of ENet's throttle towards [param peer].
func get_throttle_settings(peer: int) -> Array:
	var statistics := [
		ENetPacketPeer.PEER_PACKET_THROTTLE_INTERVAL,
		ENetPacketPeer.PEER_PACKET_THROTTLE_ACCELERATION,
		ENetPacketPeer.PEER_PACKET_THROTTLE_DECELERATION,
	]
	return statistics.map(_enet().get_peer(peer).get_statistic)


func _enet() -> ENetMultiplayerPeer:
	return _transport.peer


func _add_car(index: int) -> void:
	var radius := FIRST_LANE + LANE_WIDTH * index
	var car := Props.vehicle()
	car.name = "Car%d" % index
	car.transform = Props.standing(Vector2(0.0, radius), PI / 2.0)
	car.linear_velocity = car.basis.z * LappingCar.LAP_RATE * radius
	# The cars pass through each other, since those of a silent host coast out of their lanes.
	car.collision_layer = 2
	car.set_meta(&"livery", PackedByteArray())
	for wheel: VehicleWheel3D in car.find_children("*", "VehicleWheel3D", false, false):
		wheel.wheel_friction_slip = GRIP
	var livery := SyncedProperty.new()
	livery.path = "metadata/livery"
	livery.reliable = true
	var replica := VehicleReplica.new()
	replica.name = "Replica"
	replica.starts_with_driver = false
	replica.synced_properties = [livery]
	car.add_child(replica)
	car.add_child(LappingCar.new(radius, _network))
	car.set_multiplayer_authority(_network.host_peer)
	_replicas.append(replica)
	root.add_child(car)
