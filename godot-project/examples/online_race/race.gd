extends Node3D
## The race on one peer: it shows the track and the cars that the host's state names.
##
## It works over any [MultiplayerPeer] whose host is peer 1. Give it the same path on every peer.

## There is a new state.
signal changed
## The track and its cars have been made.
signal loaded

const Car := preload("car.gd")
const Referee := preload("referee.gd")
const State := preload("state.gd")
const Track := preload("track.gd")

@export var network: VehicleNetwork
@export var car_scene: PackedScene
@export var track_paths: PackedStringArray
## On the host: how many laps a race has, and how many cars. Bots fill the grid.
@export var laps := 3
@export var grid_size := 6

var state := State.new()
## Null in the lobby and while it loads.
var track: Track
## One for each of the state's racers, once the track is there.
var cars: Array[Car] = []

## The number of the race that is loaded or loading, or 0.
var _shown := 0
## The track that is loading on a thread, so that the game and its connection go on meanwhile.
var _loading := ""
## The seconds since the host was last heard.
var _silence := 0.0

@onready var referee: Referee = $Referee


func _process(_delta: float) -> void:
	var is_busy := ResourceLoader.THREAD_LOAD_IN_PROGRESS
	if _loading and ResourceLoader.load_threaded_get_status(_loading) != is_busy:
		_build(_finish_loading())


func _physics_process(delta: float) -> void:
	_silence += delta


func _exit_tree() -> void:
	_finish_loading()


## Call it once this peer is connected. A player who comes back with the same [param key] gets their
## car back. A dedicated server does not call it.
func enter(player_name: String, key: String) -> void:
	referee.enter.rpc_id(1, player_name, key)


## Says that this player wants to be in the next race, unless the host knows or that cannot be said
## now.
func get_ready() -> void:
	var peer := multiplayer.get_unique_id()
	if state.phase == State.Phase.LOBBY and peer in state.players and peer not in state.ready:
		referee.set_ready.rpc_id(1, true)


## Call it when the connection has ended.
func leave() -> void:
	state = State.new()
	follow_state()


## The seconds since the start, which are negative during the countdown.
func time() -> float:
	return network.get_world_time() - state.start_time


## The index of this peer's racer, or -1 for a spectator.
func own_index() -> int:
	var peer := multiplayer.get_unique_id()
	return state.racers.find_custom(func(racer: State.Racer) -> bool: return racer.peer == peer)


## The racers' indices from the leader to the last, as they stand right now.
func order() -> Array[int]:
	var indices: Array[int] = []
	indices.assign(range(state.racers.size()))
	var progress := indices.map(_progress_of)
	indices.sort_custom(func(one: int, other: int) -> bool: return progress[one] > progress[other])
	return indices


## Whether this player is well past the checkpoint that they need next.
func has_missed_checkpoint() -> bool:
	if not track or own_index() < 0 or state.has_finished(state.racers[own_index()]):
		return false
	return _progress_of(own_index()) >= state.racers[own_index()].times.size() + 1


## Whether the host stands still, or the line to it is down. It may well come back.
func is_host_silent() -> bool:
	return _silence > 2.5 and not multiplayer.is_server()


## Brings the world up to date with the state.
func follow_state() -> void:
	var wanted := 0 if state.phase == State.Phase.LOBBY else state.number
	if wanted != _shown:
		_shown = wanted
		if track:
			track.queue_free()
		track = null
		cars.clear()
		_finish_loading()
		if wanted:
			_loading = track_paths[state.track]
			ResourceLoader.load_threaded_request(_loading)
	changed.emit()


## The host sends the next state only when this peer has had the last. So nothing piles up for a
## player whose game stands still, as it does in a hidden tab.
@rpc
func receive(values: Array) -> void:
	_silence = 0.0
	state.unpack(values)
	follow_state()
	referee.ask_for_state.rpc_id(1)


@rpc("unreliable")
func hear_from_host() -> void:
	_silence = 0.0


func _build(scene: PackedScene) -> void:
	track = scene.instantiate()
	# The addon knows cars and gates by their paths, so those of two races are never mixed up.
	track.name = "Track%d" % _shown
	add_child(track)
	for index in state.racers.size():
		var car: Car = car_scene.instantiate()
		car.name = "Car%d" % index
		car.transform = track.slot(state.racers.size() - 1 - index)
		car.set_up(track, index, time)
		car.reset_wanted.connect(referee.reset.rpc_id.bind(1, index))
		track.add_child(car)
		cars.append(car)
	loaded.emit()
	referee.note_loaded.rpc_id(1, _shown)


func _finish_loading() -> PackedScene:
	var scene: PackedScene = ResourceLoader.load_threaded_get(_loading) if _loading else null
	_loading = ""
	return scene


## In checkpoints. The host has counted the whole ones, and the car as it is seen here gives the
## rest.
func _progress_of(index: int) -> float:
	var racer := state.racers[index]
	if state.has_finished(racer):
		return 1e6 - racer.times[-1]
	var last := racer.times.size() - 1
	return last + (track.share_past(last, cars[index].position) if track else 0.0)
