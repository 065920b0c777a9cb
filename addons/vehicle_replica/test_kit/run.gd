extends Node
## Plays a scenario on a stage, and records every body on every peer.
##
## Replicas spawn elsewhere and at rest, so they can agree with their authority only through the
## network. Each peer spawns, drives and records by its own world time.

## A peer has its world and its bodies.
signal populated(peer: KitPeer)

const KitPeer := preload("peer.gd")
const KitPosture := preload("posture.gd")
const KitProps := preload("props.gd")
const KitReplication := preload("replication.gd")
const KitScenario := preload("scenario.gd")
const KitStage := preload("stage.gd")
const KitStarter := preload("starter.gd")
const KitTrack := preload("track.gd")
const KitVehicle := preload("vehicle.gd")

## How far a peer's world time can be from the host's when its clock has settled, in seconds.
const CLOCK_SPREAD := 0.04
## Seconds from a replica's first pose until it is measured, if that pose was held up by a line.
const SETTLING_TIME := 0.1
## A [CharacterBody3D] touches what is within this many metres of it.
const TOUCH_MARGIN := 0.02

var scenario: KitScenario
var stage: KitStage
## When null, the run is the offline reference: one world, which simulates every vehicle.
var replication: KitReplication
## On an interleaved stage, the tick rate of each peer that does not have 60.
var tick_rates: Dictionary[int, float] = {}
## Peers that only watch.
var spectators: Array[int] = []
## Whether it keeps tracks, which grow for as long as it runs.
var recording := true
## Seconds between the last peer's joining and the spawn, besides four round trips for its clock.
var warm_up := 1.0

var _bodies: Dictionary[int, Array] = {}
var _tracks: Dictionary[int, Array] = {}
var _random := RandomNumberGenerator.new()
var _start := INF
## The world time that [method elapsed_on] counts from.
var _world_start := 0.0
## For each client, the sum of its world time's distances from the true time, and their number.
var _clock_errors: Dictionary[int, Vector2] = {}
## What each peer had sent when the vehicles spawned.
var _sent_before: Dictionary[int, int] = {}


func _init(
	to_play: KitScenario,
	method: KitReplication = null,
	round_trip_ms: float = 100.0,
	run_seed: int = 0
) -> void:
	scenario = to_play
	replication = method
	spectators.assign(scenario.spectators)
	_random.seed = run_seed
	stage = KitStage.new(round_trip_ms, run_seed)
	stage.ticked.connect(_on_ticked)
	add_child(stage)


## Starts, and waits until the scenario is over. The run must be in the tree.
func play() -> void:
	await start()
	await stage.run_for(scenario.duration)


## Plays under [param parent], and leaves the tree again so that it costs no more time.
func play_in(parent: Node) -> void:
	parent.add_child(self)
	await play()
	parent.remove_child(self)
	await parent.get_tree().process_frame


## Lets the peers join, each at a time of its own, and then spawns the vehicles.
func start() -> void:
	await get_tree().physics_frame
	for id in peer_ids():
		var peer := stage.add_peer(id, replication != null)
		peer.tick_rate = tick_rates.get(id, 60.0)
		peer.next_tick += _random.randf() / peer.tick_rate
		if replication:
			await stage.run_for(_random.randf_range(0.05, 0.3))
	if replication:
		await stage.run_for(warm_up + 4.0 * stage.link.round_trip_ms / 1000.0)
	if scenario.has_own_vehicle():
		# The kit's driver has the last word, after a script that reads Input.
		stage.process_physics_priority = 1_000_000
	await _spawn()


## Seconds since the vehicles spawned.
func elapsed() -> float:
	return stage.time - _start


## The same in the world of [param peer], during its tick.
func elapsed_on(peer: int) -> float:
	return stage.peers[peer].network.get_world_time() - _world_start


## The mean distance of a client's world time from the true time, in seconds; the worst client's.
## It includes any lead.
func clock_error() -> float:
	var worst := 0.0
	for sums: Vector2 in _clock_errors.values():
		worst = maxf(worst, sums.x / sums.y)
	return worst


## What [param peer] has sent since the vehicles spawned.
func bytes_per_second(peer: int) -> float:
	return (stage.link.get_bytes_sent(peer) - _sent_before[peer]) / elapsed()


func peer_ids() -> Array[int]:
	var ids: Array[int] = [1]
	if replication:
		for id: int in range(scenario.actors.size()).map(driver_of) + spectators:
			if id not in ids:
				ids.append(id)
	if replication and ids.size() == 1:
		ids.append(2)
	return ids


func driver_of(actor: int) -> int:
	return scenario.actors[actor].authority if replication else 1


func authority_of(actor: int) -> int:
	return 1 if scenario.actors[actor].served else driver_of(actor)


## The body of [param actor] on [param peer], or on its authority.
func body(actor: int, peer: int = 0) -> Node3D:
	return _bodies[peer if peer else authority_of(actor)][actor]


func replica(actor: int, peer: int = 0) -> VehicleReplica:
	if scenario.actors[actor].vehicle:
		return KitVehicle.replica_in(instance(actor, peer))
	return body(actor, peer).get_node("Replica")


## The root of the scene of [param actor], which is a game's own vehicle.
func instance(actor: int, peer: int = 0) -> Node3D:
	var holder := stage.peers[peer if peer else authority_of(actor)].get_node("Vehicle%d" % actor)
	return holder.get_child(0)


## The track of [param actor] on [param peer], or on its authority.
func track(actor: int, peer: int = 0) -> KitTrack:
	return _tracks[peer if peer else authority_of(actor)][actor]


## When to begin measuring the replica of [param actor] on [param peer]: at [param usual], unless a
## line's gap has kept it from appearing until later.
func measuring_start(actor: int, peer: int, usual: float) -> float:
	var placings := track(actor, peer).teleports
	if placings.is_empty() or not stage.has_lines():
		return usual
	return maxf(usual, placings[0] + SETTLING_TIME)


## Every peer spawns in the tick that has one and the same world time.
func _spawn() -> void:
	var step := 1.0 / Engine.physics_ticks_per_second
	var wait := ceilf(CLOCK_SPREAD / step) * step if replication else 0.0
	var host_time := stage.peers[1].network.get_world_time()
	_world_start = host_time + wait - step
	_start = stage.time + wait
	while true:
		for peer: KitPeer in stage.peers.values():
			var is_due := elapsed_on(peer.id) > step / 2.0 or elapsed() > CLOCK_SPREAD
			if is_due and peer.id not in _bodies:
				_sent_before[peer.id] = stage.link.get_bytes_sent(peer.id) if replication else 0
				_populate(peer)
				populated.emit(peer)
		if _bodies.size() == stage.peers.size():
			return
		await get_tree().physics_frame


func _populate(peer: KitPeer) -> void:
	var scenery := scenario.scenery.duplicate()
	if scenario.has_ground:
		scenery.push_front(KitProps.ground)
	for build: Callable in scenery:
		var piece: Node = build.call()
		if piece is StaticBody3D and scenario.has_own_vehicle():
			(piece as StaticBody3D).collision_layer = 0xFFFFFFFF
		peer.add_child(piece)
	_bodies[peer.id] = []
	_tracks[peer.id] = []
	for index in scenario.actors.size():
		_tracks[peer.id].append(KitTrack.new())
		if scenario.actors[index].vehicle:
			_spawn_own(index, peer)
		else:
			_bodies[peer.id].append(_build(index, peer))
			peer.add_child(body(index, peer.id))
		if replication and replication.uses_addon():
			replica(index, peer.id).teleported.connect(_on_teleported.bind(index, peer.id))


func _spawn_own(index: int, peer: KitPeer) -> void:
	var root := scenario.actors[index].vehicle.build(
		_start_place(index, peer), _start_velocity(index, peer), driver_of(index)
	)
	var own := KitVehicle.replica_in(root)
	var rigid := KitVehicle.body_of(own) as RigidBody3D
	_bodies[peer.id].append(KitVehicle.body_of(own))
	if rigid:
		_watch(rigid, index, peer)
	var holder := Node3D.new()
	holder.name = "Vehicle%d" % index
	holder.add_child(root)
	if rigid and peer.id == authority_of(index):
		holder.add_child(KitStarter.new(rigid))
	peer.add_child(holder)
	if replication:
		replication.adjust(own)
	if peer.id == authority_of(index):
		# It goes nowhere, but has the vehicle's script reset whatever it does on a teleport.
		own.teleport(KitPosture.of(body(index, peer.id)), _start_velocity(index, peer))


func _build(index: int, peer: KitPeer) -> Node3D:
	var actor := scenario.actors[index]
	var node: Node3D = (
		actor.build.call() if actor.build else KitProps.vehicle(actor.size, actor.mass)
	)
	node.name = "Vehicle%d" % index
	node.transform = _start_place(index, peer)
	var rigid := node as RigidBody3D
	if rigid:
		rigid.linear_velocity = _start_velocity(index, peer)
		_watch(rigid, index, peer)
	if replication:
		replication.equip(node, actor.preset)
		node.set_multiplayer_authority(actor.authority)
		if replication.uses_addon():
			_configure(node.get_node("Replica") as VehicleReplica, actor)
	return node


func _configure(added: VehicleReplica, actor: KitScenario.KitActor) -> void:
	added.starts_with_driver = actor.seated
	if actor.served:
		added.authority_mode = VehicleReplica.SERVER
		if added.get_parent() is VehicleBody3D:
			added.controls = KitProps.controls(actor.mass)


func _start_place(index: int, peer: KitPeer) -> Transform3D:
	var actor := scenario.actors[index]
	if peer.id != authority_of(index):
		return actor.standing(Vector2(400 + index * maxf(20.0, actor.size.z * 2.0), 400), 1.0)
	# A peer that is off the host's ticks starts that much further on.
	var late := elapsed_on(peer.id) - 1.0 / Engine.physics_ticks_per_second
	var is_off := absf(late) > 1e-6 and absf(late) < CLOCK_SPREAD
	return actor.start.translated(actor.start_velocity * late) if is_off else actor.start


func _start_velocity(index: int, peer: KitPeer) -> Vector3:
	return scenario.actors[index].start_velocity if peer.id == authority_of(index) else Vector3.ZERO


func _watch(rigid: RigidBody3D, index: int, peer: KitPeer) -> void:
	rigid.contact_monitor = true
	rigid.max_contacts_reported = maxi(rigid.max_contacts_reported, 16)
	rigid.body_entered.connect(_on_touched.bind(index, peer.id))
	rigid.body_exited.connect(_on_parted.bind(index, peer.id))


func _on_touched(other: Node, actor: int, peer: int) -> void:
	if other.name != &"Ground":
		var index := _bodies[peer].find(other)
		track(actor, peer).touches.get_or_add(index, elapsed_on(peer))
		track(actor, peer).contacts += int(index >= 0)


func _on_parted(other: Node, actor: int, peer: int) -> void:
	track(actor, peer).contacts -= int(other in _bodies[peer])


func _on_teleported(actor: int, peer: int) -> void:
	track(actor, peer).teleports.append(elapsed_on(peer))


func _on_ticked(peer: KitPeer) -> void:
	if peer.id not in _bodies:
		return
	var time := elapsed_on(peer.id)
	if peer.id != 1:
		var error := absf(time - (stage.true_time(peer) - _start))
		_clock_errors[peer.id] = _clock_errors.get(peer.id, Vector2.ZERO) + Vector2(error, 1.0)
	for rule in scenario.rules:
		rule.call(_bodies[peer.id], time)
	for index in scenario.actors.size():
		if not is_instance_valid(_bodies[peer.id][index]):
			continue
		var node: Node3D = _bodies[peer.id][index]
		var actor := scenario.actors[index]
		if peer.id == authority_of(index) or (peer.id == driver_of(index) and node.visible):
			_work(index, peer.id, time)
		if actor.vehicle and actor.vehicle.slides:
			# The addon has the last word on such a replica, after all scripts.
			_feel_around(index, peer.id)
			_record.call_deferred(index, peer.id, time)
		else:
			_record(index, peer.id, time)


func _record(index: int, peer: int, time: float) -> void:
	var vehicle := scenario.actors[index].vehicle
	if recording and is_instance_valid(_bodies[peer][index]) and body(index, peer).is_inside_tree():
		var pose := KitPosture.of(body(index, peer))
		track(index, peer).record(time, pose * vehicle.frame if vehicle else pose)


## Notes what a real [CharacterBody3D] touches, which the engine reports to neither of the two.
func _feel_around(index: int, peer: int) -> void:
	var own := body(index, peer) as PhysicsBody3D
	if peer != authority_of(index) or not own.is_inside_tree():
		return
	var found := own.move_and_collide(Vector3.ZERO, true, TOUCH_MARGIN, true, 4)
	track(index, peer).contacts = 0
	for at in found.get_collision_count() if found else 0:
		var other := _bodies[peer].find(found.get_collider(at))
		_on_touched(found.get_collider(at) as Node, index, peer)
		if other >= 0:
			track(other, peer).touches.get_or_add(index, elapsed_on(peer))


func _work(index: int, peer: int, time: float) -> void:
	var actor := scenario.actors[index]
	if actor.push:
		actor.push.call(body(index, peer), time)
	# The host stands in until the driver's first controls have come.
	var drives: bool = (
		peer == driver_of(index)
		or (actor.vehicle and actor.vehicle.pushed)
		or not replication.uses_addon()
		or replica(index, peer).get_stats().commanded_ticks == 0
	)
	if actor.drive and drives:
		actor.drive.call(body(index, peer), time)
