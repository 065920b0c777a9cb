extends "process.gd"
## One player of a small game. It drives a car, and records in each tick the wall clock, the shared
## clock and where every car is.

const LappingCar := preload("lapping_car.gd")
const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")
const Transport := preload("transport.gd")
const Witness := preload("witness.gd")

const FIRST_LANE := 30.0
const LANE_WIDTH := 7.0
const GRIP := 2.5
## Replicas spawn this far away, so that only the network can put them right.
const ELSEWHERE := Vector3(300, 0, 300)

var _network := VehicleNetwork.new()
var _spawner := MultiplayerSpawner.new()
var _transport: Transport
var _cars: Array[VehicleBody3D] = []
var _ticks: Array[Dictionary] = []
var _id := 0
var _violations := 0
var _ticks_with_everyone := 0


func _begin() -> void:
	_network.name = "VehicleNetwork"
	_network.violation.connect(_count_violation.unbind(3))
	_spawner.name = "Spawner"
	_spawner.spawn_path = ^".."
	_spawner.spawn_function = _build
	for node: Node in [_network, Props.ground(), _spawner]:
		root.add_child(node)
	_transport = Transport.new(job)
	get_multiplayer().multiplayer_peer = _transport.peer
	if job.index == 0:
		_spawner.spawn(["parked", 1, Props.standing(Vector2.ZERO, 0.0), 0.0])
		_add_player(1)
		get_multiplayer().peer_connected.connect(_add_player)
	# Unlike physics_frame, a timer comes after the network has moved its clock on to this tick.
	var recorder := Timer.new()
	recorder.process_callback = Timer.TIMER_PROCESS_PHYSICS
	recorder.timeout.connect(_record)
	root.add_child(recorder)
	recorder.start(0.001)
	process_frame.connect(_transport.poll)
	print("started")


func _report() -> Dictionary:
	return {
		"id": _id,
		"step": 1.0 / Engine.physics_ticks_per_second,
		"round_trip": _network.get_stats().round_trip,
		"violations": _violations,
		"ticks": _ticks,
	}


func _add_player(id: int) -> void:
	var radius := FIRST_LANE + LANE_WIDTH * (_cars.size() - 1)
	var start := Props.standing(Vector2(0.0, radius), PI / 2.0)
	start = start.rotated(Vector3.UP, LappingCar.LAP_RATE * _network.get_time())
	_spawner.spawn([str(id), id, start, radius])


## The details are the name, the authority, the start, and the lane's radius or 0.
func _build(details: Array) -> Node:
	var car := Props.vehicle()
	car.name = details[0]
	car.transform = details[2]
	if details[1] != get_multiplayer().get_unique_id():
		car.position += ELSEWHERE
	for wheel: VehicleWheel3D in car.find_children("*", "VehicleWheel3D", false, false):
		wheel.wheel_friction_slip = GRIP
	var replica := VehicleReplica.new()
	replica.name = "Replica"
	replica.starts_with_driver = details[3] > 0.0
	car.add_child(replica)
	if replica.starts_with_driver:
		car.add_child(LappingCar.new(details[3], _network))
	car.set_multiplayer_authority(details[1])
	_cars.append(car)
	return car


func _record() -> void:
	var wall := Time.get_unix_time_from_system()
	var cars := {}
	for car in _cars:
		if is_instance_valid(car) and Witness.is_shown(car):
			cars[car.name] = [car.position.x, car.position.y, car.position.z]
	var sent: int = _network.get_stats().bytes_sent
	if job.index == 0 or 1 in get_multiplayer().get_peers():
		_id = get_multiplayer().get_unique_id()
		_ticks.append({"wall": wall, "clock": _network.get_time(), "sent": sent, "cars": cars})
	if cars.size() > 1:
		say_once("playing")
	if cars.size() > job.players:
		_ticks_with_everyone += 1
	if _ticks_with_everyone > job.seconds * Engine.physics_ticks_per_second:
		say_once("seen enough")


func _count_violation() -> void:
	_violations += 1
