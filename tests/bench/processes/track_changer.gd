extends "process.gd"
## A player that loads a track when it is told to. Every track has the same paths, and the host puts
## each player's car on its slot.

const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")
const Transport := preload("transport.gd")
const Witness := preload("witness.gd")

## Each track's grid is this far beside the last one's, and its finish line this far ahead.
const TRACK_SPACING := 150.0
const FINISH := 15.0

var _network := VehicleNetwork.new()
var _transport: Transport
var _track: Node3D
var _slots: Dictionary[RigidBody3D, Vector3] = {}
var _violations := 0
var _crossings := 0
var _teleports := 0
var _furthest := 0.0


func _begin() -> void:
	_network.name = "VehicleNetwork"
	_network.violation.connect((func() -> void: _violations += 1).unbind(3))
	root.add_child(_network)
	root.add_child(Props.ground())
	_transport = Transport.new(job)
	get_multiplayer().multiplayer_peer = _transport.peer
	physics_frame.connect(_watch)


## What has happened since this track was loaded. [code]tracks.rs[/code] has the meaning.
func look() -> Dictionary:
	return {
		"id": get_multiplayer().get_unique_id(),
		"peers": _network.get_stats().peers,
		"time": Engine.get_physics_frames() / float(Engine.physics_ticks_per_second),
		"on_slots": _slots.keys().filter(_is_on_slot).size(),
		"furthest": _furthest,
		"teleports": _teleports,
		"crossings": _crossings,
		"violations": _violations,
	}


func load_track(number: int, drivers: Array) -> void:
	if _track:
		_track.free()
	_slots.clear()
	_crossings = 0
	_furthest = 0.0
	_track = Node3D.new()
	_track.name = "Track"
	var finish := ReplicaGate.new()
	finish.name = "Finish"
	finish.size.x = 10.0 * TRACK_SPACING
	finish.position.z = FINISH
	finish.crossed.connect((func() -> void: _crossings += 1).unbind(3))
	_track.add_child(finish)
	root.add_child(_track)
	for index in drivers.size():
		_add_car(drivers[index], Vector2(number * TRACK_SPACING + index * 4.0, 0.0))


## Floors the throttle of this peer's car, and counts its teleports from now on.
func drive_off() -> void:
	var car: VehicleBody3D = _track.get_node(str(get_multiplayer().get_unique_id()))
	car.engine_force = 3000.0
	var replica: VehicleReplica = car.get_node("Replica")
	replica.teleported.connect(func() -> void: _teleports += 1)


func _add_car(driver: int, spot: Vector2) -> void:
	var car := Props.racer()
	car.name = str(driver)
	car.transform = Props.standing(Vector2(_slots.size() * 5.0, -300.0), 0.0)
	var replica := VehicleReplica.new()
	replica.name = "Replica"
	car.add_child(replica)
	car.set_multiplayer_authority(driver)
	_track.add_child(car)
	_slots[car] = Props.standing(spot, 0.0).origin
	if get_multiplayer().is_server():
		replica.teleport(Props.standing(spot, 0.0))


func _is_on_slot(car: RigidBody3D) -> bool:
	return Witness.is_shown(car) and car.position.distance_to(_slots[car]) < 0.5


func _watch() -> void:
	for car in _slots:
		if Witness.is_shown(car) and not car.is_multiplayer_authority():
			_furthest = maxf(_furthest, car.position.distance_to(_slots[car]))
