extends "activity.gd"
## The online_race example with each car on a peer of its own in this process, where outlines can
## show the real cars. The user may take over the first.

const Paints := preload("../looks/paints.gd")
const PeerMeter := preload("peer_meter.gd")
const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")
const Race := preload("res://examples/online_race/race.gd")
const RaceShow := preload("../race/race_show.gd")
const RealOutline := preload("../race/real_outline.gd")
const Stage := preload("res://addons/vehicle_replica/test_kit/stage.gd")
const SynchronizedCar := preload("../race/synchronized_car.gd")
const RACE := preload("res://examples/online_race/race.tscn")
const SYNCHRONIZED_CAR := preload("../race/synchronized_car.tscn")

## The peer of each car. The first is the user's, and that one's screen and the host's are shown.
const PEERS: Array[int] = [2, 1, 3, 4, 5, 6]
const WATCHING := "Press an arrow key or WASD to take over the orange car."
const OUTLINES := " Green outlines show where the real cars are."
## A synchronizer logs errors for a car that is changing hands or gone. So it runs only from this
## many seconds before the start until as many before the cars are freed.
const QUIET_TIME := 2.0

var stage := Stage.new()
## Each peer's, by its id.
var races: Dictionary[int, Race] = {}
var screens: Array[Screen] = []

var _peers: Array[int]
var _uses_synchronizer: bool
var _profile := ReplicaProfile.new()
var _status := ""


func _init(cars: int = PEERS.size()) -> void:
	_peers = PEERS.slice(0, cars)


func _ready() -> void:
	_uses_synchronizer = settings.synchronizer
	add_child(stage)
	for id in range(1, _peers.size() + 1):
		_add_peer(id)
	for index in 2:
		_add_screen(index)
	settings.changed.connect(_apply_settings)
	_apply_settings()
	screens_changed.emit.call_deferred(screens)


func _physics_process(_delta: float) -> void:
	var cars := races[_peers[0]].cars
	var status := (WATCHING if not cars or cars[0].autopilot else RaceShow.HELP) + OUTLINES
	if status != _status:
		_status = status
		status_changed.emit(status)
	if _uses_synchronizer:
		races.values().map(_run_synchronizers)


## A [SubViewport] gets no input by itself.
func _unhandled_key_input(event: InputEvent) -> void:
	stage.peers[_peers[0]].push_input(event)


func _add_peer(id: int) -> void:
	var peer := stage.add_peer(id)
	var race: Race = RACE.instantiate()
	races[id] = race
	race.network = peer.network
	race.grid_size = _peers.size()
	if _uses_synchronizer:
		race.car_scene = SYNCHRONIZED_CAR
	race.changed.connect(_get_ready_in_turn.bind(id))
	race.loaded.connect(_on_loaded.bind(id))
	peer.add_child(Props.ground())
	peer.add_child(race)
	var enter := race.enter.bind(Paints.NAMES[_peers.find(id)], str(id))
	if id == 1:
		enter.call()
	else:
		peer.api.connected_to_server.connect(enter)


func _add_screen(index: int) -> void:
	var id := _peers[index]
	var meter := PeerMeter.new(stage, id, func(peer: int) -> Array: return races[peer].cars)
	add_child(meter)
	var screen := Screen.new()
	screen.title = "Host's screen" if id == 1 else "Client's screen: you"
	screen.colour = Paints.COLOURS[index]
	screen.world = stage.peers[id].find_world_3d()
	screen.readout = meter.describe_gap if _uses_synchronizer else meter.describe
	screens.append(screen)
	stage.peers[id].add_child(RaceShow.new(races[id], screen))


## Players get their cars in the order in which they were ready.
func _get_ready_in_turn(id: int) -> void:
	var state := races[id].state
	if state.players.size() == _peers.size() and state.ready.size() == _peers.find(id):
		races[id].get_ready()


func _on_loaded(id: int) -> void:
	var race := races[id]
	for index in race.cars.size():
		race.cars[index].autopilot = true
		race.cars[index].takes_keys = id == _peers[0]
		race.cars[index].replica.profile = _profile
		if _peers.find(id) < screens.size():
			race.track.add_child(RealOutline.new(races, race, index))
	_apply_settings()


func _run_synchronizers(race: Race) -> void:
	var left := race.state.deadline - race.network.get_world_time()
	var is_over := race.state.phase == Race.State.Phase.RESULTS and left < QUIET_TIME
	var runs := race.time() > -QUIET_TIME and not is_over
	for car: SynchronizedCar in race.cars:
		if car.synchronizer.public_visibility != runs:
			car.synchronizer.public_visibility = runs


func _apply_settings() -> void:
	settings.apply_to_stage(stage)
	settings.apply_to_profile(_profile)
	if _uses_synchronizer:
		return
	for race: Race in races.values():
		for car in race.cars:
			settings.apply_to_replica(car.replica)
