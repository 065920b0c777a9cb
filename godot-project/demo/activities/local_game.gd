extends Node
## A scenario on several peers in this process, made visible and kept to the user's settings.

const Landscape := preload("../looks/landscape.gd")
const Paints := preload("../looks/paints.gd")
const PeerMeter := preload("peer_meter.gd")
const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")
const Replication := preload("res://addons/vehicle_replica/test_kit/replication.gd")
const Run := preload("res://addons/vehicle_replica/test_kit/run.gd")
const Scenario := preload("res://addons/vehicle_replica/test_kit/scenario.gd")
const Screen := preload("../screen.gd")
const Settings := preload("../settings.gd")
const VehicleLook := preload("../looks/vehicle_look.gd")

var run: Run
## In the scenario's order, the screen of the peer that drives each of those vehicles.
var screens: Array[Screen] = []

var _settings: Settings
var _replicas: Array[VehicleReplica] = []


func _init(scenario: Scenario, settings: Settings) -> void:
	run = Run.new(scenario, Replication.new())
	run.name = "Run"
	add_child(run)
	_settings = settings
	_settings.changed.connect(_apply_settings)
	_apply_settings()


## Waits for the peers to join. [param create_landscape] returns a landscape for each screen.
func start(create_landscape: Callable) -> void:
	await run.start()
	for peer: Run.KitPeer in run.stage.peers.values():
		for actor in run.scenario.actors.size():
			_equip(actor, peer.id)
	for actor in run.scenario.actors.size():
		_dress(run.stage.peers[run.driver_of(actor)], create_landscape.call())
		screens.append(_screen(actor))
	_apply_settings()


## Stops time for good, and leaves the worlds on show.
func hold() -> void:
	run.stage.set_physics_process(false)
	for peer: Run.KitPeer in run.stage.peers.values():
		peer.set_running(false)


func _equip(actor: int, peer: int) -> void:
	run.replica(actor, peer).controls = Props.controls(run.scenario.actors[actor].mass)
	_replicas.append(run.replica(actor, peer))


func _dress(peer: Run.KitPeer, landscape: Landscape) -> void:
	landscape.paint_obstacles(peer)
	peer.add_child(landscape)
	for actor in run.scenario.actors.size():
		var details := run.scenario.actors[actor]
		var look := VehicleLook.new(
			run.replica(actor, peer.id), details.preset, details.size, Paints.COLOURS[actor]
		)
		run.body(actor, peer.id).add_child(look)


func _screen(actor: int) -> Screen:
	var peer := run.driver_of(actor)
	var meter := PeerMeter.new(run.stage, peer, _bodies_on)
	add_child(meter)
	var screen := Screen.new()
	screen.title = "Host's screen" if peer == 1 else "Client %d's screen" % (peer - 1)
	screen.colour = Paints.COLOURS[actor]
	screen.world = run.stage.peers[peer].find_world_3d()
	screen.subject = run.body(actor, peer)
	screen.readout = meter.describe
	return screen


func _bodies_on(peer: int) -> Array:
	return range(run.scenario.actors.size()).map(run.body.bind(peer))


func _apply_settings() -> void:
	_settings.apply_to_stage(run.stage)
	run.scenario.serve(_settings.server_authority)
	for replica in _replicas:
		_settings.apply_to_profile(replica.profile)
		_settings.apply_to_replica(replica)
