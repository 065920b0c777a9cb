extends Node
## Many cars that weave round circles, are parked or drive in a pack, and a stopwatch on the frames.

const Driver := preload("res://addons/vehicle_replica/test_kit/driver.gd")
const Drives := preload("res://addons/vehicle_replica/test_kit/drives.gd")
const Keys := preload("res://addons/vehicle_replica/test_kit/keys.gd")
const Peer := preload("res://addons/vehicle_replica/test_kit/peer.gd")
const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")
const Replication := preload("res://addons/vehicle_replica/test_kit/replication.gd")
const Stage := preload("res://addons/vehicle_replica/test_kit/stage.gd")

const SPACING := 36.0
const SPEED := 9.0
const STEERING := 0.22
## A pack has three lanes. These are the distances across and along it, and its speed.
const PACK_SPACING := Vector2(3.5, 7.0)
const PACK_SPEED := 25.0
## Ticks that are run before any is timed, to fill the caches that another process has used.
const WARM_UP := 2
## Seconds until replicas have settled, and until parked cars sleep.
const SETTLING_TIME := 1.5
const PARKING_TIME := 6.0
## Until then a new peer sends extra packets for its clock.
const JOINING_TIME := 3.2

var stage := Stage.new(100.0, 1)
## The peer that simulates each car.
var authorities: Array[int] = []
## Every car on every peer.
var cars: Dictionary[int, Array] = {}

var _method: String
var _is_recorded: bool
var _is_parked: bool
var _is_pack: bool
var _frames: Array[int] = []
var _frame_start := 0
var _has_ticked := false


## The host has [param ai_cars], and each of [param drivers] clients has one more. With no drivers,
## one client watches. With drivers, each frame is one peer's, so that one can be timed: the host,
## or a client if the [param formation] is "pack" rather than "circles" or "parked".
func _init(method: String, ai_cars: int, drivers: int, formation: String) -> void:
	_method = method.trim_suffix("_unrecorded")
	_is_recorded = _method == method
	_is_parked = formation == "parked"
	_is_pack = formation == "pack"
	authorities.resize(ai_cars + drivers)
	authorities.fill(1)
	for driver in drivers:
		authorities[int((driver + 0.5) * authorities.size() / drivers)] = driver + 2
	stage.interleaved = drivers > 0
	stage.ticked.connect(_on_ticked)
	add_child(stage)
	process_priority = stage.process_priority + 1


func _process(_delta: float) -> void:
	var now := Time.get_ticks_usec()
	if _has_ticked:
		_frames.append(now - _frame_start)
	_has_ticked = false
	_frame_start = now


## Lets the peers join, spawns the cars, and waits until their replicas have settled. A client
## that only watches gets every snapshot, whatever that takes.
func start() -> void:
	await get_tree().physics_frame
	for id: int in range(1, maxi(authorities.max(), 2) + 1):
		var peer := stage.add_peer(id, _method != "none")
		peer.next_tick += fmod(id * 0.618, 1.0) / 60.0
		if not stage.interleaved:
			peer.network.bytes_per_second = 1e9
		if not _is_recorded:
			peer.network.recording_seconds = 0.0
	await stage.run_for(JOINING_TIME)
	for peer: Peer in stage.peers.values():
		peer.add_child(Props.ground())
		cars[peer.id] = []
		for index in authorities.size():
			cars[peer.id].append(_build(index, peer.id))
			peer.add_child(cars[peer.id][index])
	await stage.run_for(PARKING_TIME if _is_parked else SETTLING_TIME)
	if _is_parked:
		# A VehicleBody3D that has fallen asleep by itself is still simulated, which would hide what
		# the addon costs.
		for peer in cars:
			for car: RigidBody3D in cars[peer]:
				car.sleeping = true


## Runs on, and gives the mean real microseconds of a frame in which the timed peer ticks.
func time_ticks(ticks: int) -> float:
	_frames.clear()
	while _frames.size() < WARM_UP + ticks:
		await get_tree().physics_frame
	var total := 0.0
	for frame: int in _frames.slice(WARM_UP):
		total += frame
	return total / ticks


## How many snapshots [param peer] has sent or used.
func snapshots(peer: int) -> int:
	var total := 0
	for car: Node in cars[peer]:
		var replica := car.get_node_or_null("Replica") as VehicleReplica
		total += replica.get_stats().snapshots if replica else 0
	return total


## The share of all peers' cars that sleep.
func sleeping_share() -> float:
	var count := 0.0
	for peer in cars:
		for car: RigidBody3D in cars[peer]:
			count += int(car.sleeping)
	return count / cars.size() / authorities.size()


func _build(index: int, peer: int) -> VehicleBody3D:
	var side := ceili(sqrt(authorities.size()))
	var cell := Vector2(index % side, floorf(index / float(side))) - Vector2.ONE * side / 2.0
	var car := Props.racer() if _is_pack else Props.vehicle()
	car.name = "Car%d" % index
	# With no replication, every world must have the same moving bodies.
	var is_placed := peer == authorities[index] or _method == "none"
	if is_placed and _is_pack:
		car.transform = Props.standing(_slot(index), 0.0)
		car.linear_velocity = Vector3.BACK * PACK_SPEED
	elif is_placed:
		car.transform = Props.standing(cell * SPACING, 0.0)
		if not _is_parked:
			car.linear_velocity = Vector3.BACK * SPEED
			car.steering = STEERING
			car.engine_force = SPEED * 0.1 * car.mass / 2.0
	else:
		car.transform = Props.standing((cell + Vector2(0.5, 0.5)) * SPACING, 1.0)
	Replication.new(_method).equip(car)
	if _method == "default":
		var replica: VehicleReplica = car.get_node("Replica")
		replica.starts_with_driver = authorities[index] != 1
	car.set_multiplayer_authority(authorities[index])
	return car


func _slot(index: int) -> Vector2:
	return Vector2(index % 3, floorf(index / 3.0)) * PACK_SPACING


func _on_ticked(peer: Peer) -> void:
	_has_ticked = _has_ticked or peer.id == (2 if _is_pack else 1)
	if _is_parked or peer.id not in cars:
		return
	for index in authorities.size():
		var car: VehicleBody3D = cars[peer.id][index]
		if authorities[index] == peer.id and _is_pack:
			var goal := Vector3(
				_slot(index).x + 0.4 * sin(stage.time + index), 0.0, car.position.z + 17.0
			)
			var driver: Driver = Driver.of(car, "taps", index)
			car.steering = (
				driver.follow(Keys.bearing(car.transform, goal)) * Keys.full_lock(car, 0.15)
			)
			Keys.pedal(car, PACK_SPEED)
		elif authorities[index] == peer.id:
			Drives.hold_speed(car, SPEED)
			car.steering = STEERING + 0.04 * cos(stage.time * 2.0 + index)
