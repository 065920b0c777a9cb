extends "process.gd"
## A server with a row of gates, or a client whose car runs through them at a steady speed.

const Transport := preload("transport.gd")

const GATES := 20
## In metres, and in metres a second.
const SPACING := 10.0
const SPEED := 50.0

var _network := VehicleNetwork.new()
var _cars: Array[Node3D] = []
var _is_running := false
## Each as car, gate and world time: what the gates have said, and what this peer's car has done.
var _told: Array[Array] = []
var _driven: Array[Array] = []
var _last_time := 0.0
var _steps_back := 0


func _begin() -> void:
	_network.name = "VehicleNetwork"
	root.add_child(_network)
	get_multiplayer().multiplayer_peer = Transport.new(job).peer
	for index in GATES:
		var gate := ReplicaGate.new()
		gate.name = "Gate%d" % index
		gate.position.z = (index + 1) * SPACING
		gate.crossed.connect(_on_crossed.bind(index))
		root.add_child(gate)
	for index: int in job.players:
		var car := Node3D.new()
		var replica := VehicleReplica.new()
		car.name = "Car%d" % index
		car.position = Vector3(index * 3.0, 0.0, 0.3)
		replica.name = "Replica"
		replica.starts_with_driver = false
		replica.profile = ReplicaProfile.new()
		replica.profile.can_fly = true
		car.add_child(replica)
		root.add_child(car)
		_cars.append(car)
	var ticker := Timer.new()
	ticker.process_callback = Timer.TIMER_PROCESS_PHYSICS
	ticker.timeout.connect(_tick)
	root.add_child(ticker)
	ticker.start(0.001)


## Asks for this player's seat, and says whether it has that.
func get_in() -> bool:
	var replica: VehicleReplica = _cars[job.index].get_node("Replica")
	if _network.get_world_time() > 0.0 and not replica.is_driven_here():
		replica.request_driver_seat()
	return replica.is_driven_here() and _network.get_round_trip(replica.get_driver()) > 0.0


func run() -> void:
	_is_running = true


func freeze(milliseconds: int) -> void:
	OS.delay_msec(milliseconds)


func look() -> Dictionary:
	return {
		"told": _told,
		"driven": _driven,
		"steps_back": _steps_back,
		"clock_less_wall": _network.get_time() - Time.get_unix_time_from_system(),
	}


func _tick() -> void:
	var time := _network.get_world_time()
	_steps_back += int(_is_running and time < _last_time)
	_last_time = time
	if not _is_running:
		return
	var car := _cars[job.index]
	car.position.z += SPEED / Engine.physics_ticks_per_second
	var past_gate := car.position.z - (_driven.size() + 1) * SPACING
	if past_gate > 0.0 and _driven.size() < GATES:
		_driven.append([int(job.index), _driven.size(), time - past_gate / SPEED])


func _on_crossed(replica: VehicleReplica, time: float, _forwards: bool, gate: int) -> void:
	_told.append([_cars.find(replica.get_parent()), gate, time])
