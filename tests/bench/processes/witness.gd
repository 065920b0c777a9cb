extends Node
## Notes what happens to a network and its cars on one peer. [code]sight.rs[/code] has the meaning
## of what it describes.

## A longer wait for a tick, in seconds, counts as a stall.
const STALL := 0.05

var _network: VehicleNetwork
var _replicas: Array[VehicleReplica]
var _events: Array[Array] = []
var _clock_step := 0.0
var _stalled := 0.0
var _last_clock := 0.0
var _last_wall := 0.0


func _init(network: VehicleNetwork, replicas: Array[VehicleReplica]) -> void:
	_network = network
	_replicas = replicas
	network.host_changed.connect(
		func(from: int, to: int) -> void: note("host %d to %d" % [from, to])
	)
	network.violation.connect(note.bind("violation").unbind(3))
	for index in replicas.size():
		var replica := replicas[index]
		replica.teleported.connect(note.bind("car %d teleported" % index))
		replica.get_parent().visibility_changed.connect(note.bind("car %d hid or showed" % index))
		replica.driver_changed.connect(
			func(_from: int, to: int) -> void: note("car %d driver %d" % [index, to])
		)


func _physics_process(delta: float) -> void:
	var clock := _network.get_time()
	var wall := Time.get_unix_time_from_system()
	_clock_step = maxf(_clock_step, absf(clock - _last_clock - delta))
	if wall - _last_wall > STALL:
		_stalled += wall - _last_wall
	_last_clock = clock
	_last_wall = wall


## Whether a car is in view. One that waits for its first pose is neither drawn nor solid.
static func is_shown(car: RigidBody3D) -> bool:
	return car.visible and PhysicsServer3D.body_get_collision_layer(car.get_rid()) != 0


func note(event: String) -> void:
	_events.append([event, Time.get_unix_time_from_system()])


func forget() -> void:
	_events.clear()
	_clock_step = 0.0
	_stalled = 0.0


func describe() -> Dictionary:
	var peer := multiplayer.multiplayer_peer
	var is_online := peer.get_connection_status() == MultiplayerPeer.CONNECTION_CONNECTED
	return {
		"id": peer.get_unique_id() if is_online else 0,
		"host": _network.host_peer,
		"peers": multiplayer.get_peers().size(),
		"round_trip": _network.get_stats().round_trip,
		"time": Engine.get_physics_frames() * get_physics_process_delta_time(),
		"cars": _replicas.map(_describe_car),
		"events": _events,
		"clock_step": _clock_step,
		"stalled": _stalled,
	}


func _describe_car(replica: VehicleReplica) -> Dictionary:
	var car: RigidBody3D = replica.get_parent()
	var livery: PackedByteArray = car.get_meta(&"livery")
	return {
		"driver": replica.get_driver(),
		"authority": car.get_multiplayer_authority(),
		"visible": is_shown(car),
		"speed": car.linear_velocity.length(),
		"snapshots": replica.get_stats().snapshots,
		"livery": [var_to_bytes(livery).size(), hash(livery)],
	}
