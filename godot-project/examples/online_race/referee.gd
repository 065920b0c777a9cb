extends Node
## Everything that the host decides. Players ask it by RPC, and it tells them the state.

const Race := preload("race.gd")
const Racer := preload("racer.gd")
const State := preload("state.gd")

## In seconds: the wait for players who are not ready, for a slow loader, and for the rest of the
## field after the winner.
const LOBBY_WAIT := 20.0
const LOADING_WAIT := 20.0
const FINISH_WAIT := 30.0
const COUNTDOWN := 4.0
const LONGEST_RACE := 900.0
const RESULTS_TIME := 10.0
const LONGEST_NAME := 16

## Each player's secret, and the number of the race that they have loaded.
var _keys: Dictionary[int, String] = {}
var _loaded: Dictionary[int, int] = {}
## The peers that can take a state now, and those whose state is old.
var _listening: Dictionary[int, bool] = {}
var _behind: Dictionary[int, bool] = {}

var _state: State:
	get:
		return _race.state

@onready var _race: Race = get_parent()


func _ready() -> void:
	multiplayer.peer_disconnected.connect(_on_peer_disconnected)
	_race.loaded.connect(func() -> void: _race.track.crossed.connect(_on_crossed))


func _physics_process(_delta: float) -> void:
	if not multiplayer.is_server():
		return
	var is_overdue := _race.network.get_world_time() > _state.deadline
	match _state.phase:
		State.Phase.LOBBY:
			if _state.ready and (is_overdue or _state.ready.size() == _state.players.size()):
				_line_up()
		State.Phase.LOADING:
			if _race.track and (is_overdue or _state.racers.all(_has_loaded)):
				_state.start_time = _race.network.get_world_time() + COUNTDOWN
				_begin(State.Phase.RACING, LONGEST_RACE)
		State.Phase.RACING:
			if is_overdue or _state.racers.all(_state.has_finished):
				_begin(State.Phase.RESULTS, RESULTS_TIME)
		State.Phase.RESULTS:
			if is_overdue:
				_state.track = (_state.track + 1) % _race.track_paths.size()
				_state.racers.clear()
				_begin(State.Phase.LOBBY, INF)
	for peer: int in _behind.keys():
		if _listening.erase(peer):
			_behind.erase(peer)
			_race.receive.rpc_id(peer, _state.pack())
	if Engine.get_physics_frames() % 30 == 0:
		for peer: int in _listening.keys().filter(func(it: int) -> bool: return it != 1):
			_race.hear_from_host.rpc_id(peer)


@rpc("any_peer", "call_local")
func enter(player_name: String, key: String) -> void:
	var peer := multiplayer.get_remote_sender_id()
	if peer in _state.players:
		return
	_state.players[peer] = _unused_name(player_name.left(LONGEST_NAME).strip_escapes())
	_keys[peer] = key.sha256_text()
	_listening[peer] = true
	# Their old connection may not have timed out yet, so its peer need not have left.
	var theirs := _state.racers.filter(func(it: Racer) -> bool: return it.key == _keys[peer])
	var away := theirs.filter(func(it: Racer) -> bool: return not _is_present(it))
	if theirs:
		(away + theirs)[0].peer = peer
	elif _state.phase == State.Phase.RACING and not _state.racers.any(_is_present):
		# Nobody should have to wait for a race of bots.
		_begin(State.Phase.RESULTS, 0.0)
	_publish()


@rpc("any_peer")
func ask_for_state() -> void:
	_listening[multiplayer.get_remote_sender_id()] = true


@rpc("any_peer", "call_local")
func set_ready(is_ready: bool) -> void:
	var peer := multiplayer.get_remote_sender_id()
	if _state.phase != State.Phase.LOBBY or peer not in _state.players:
		return
	_state.ready.erase(peer)
	if is_ready:
		_state.ready.append(peer)
	var deadline := _race.network.get_world_time() + LOBBY_WAIT
	_state.deadline = minf(_state.deadline, deadline) if _state.ready else INF
	_publish()


@rpc("any_peer", "call_local")
func pick_next_track() -> void:
	if _state.phase == State.Phase.LOBBY:
		_state.track = (_state.track + 1) % _race.track_paths.size()
		_publish()


## A player gets their seat only now, so that no car is given to a peer that does not have it.
@rpc("any_peer", "call_local")
func note_loaded(number: int) -> void:
	_loaded[multiplayer.get_remote_sender_id()] = number
	for index in _race.cars.size():
		var racer := _state.racers[index]
		var replica := _race.cars[index].replica
		if _is_present(racer) and _has_loaded(racer) and replica.get_driver() != racer.peer:
			replica.assign_driver(racer.peer)


## Puts a car back on the road where no other is, and never past a checkpoint that it has yet to
## pass.
@rpc("any_peer", "call_local")
func reset(index: int) -> void:
	if index not in range(_race.cars.size()) or _race.time() < 0.0:
		return
	if multiplayer.get_remote_sender_id() not in [1, _state.racers[index].peer]:
		return
	var last := _state.racers[index].times.size() - 1
	var share := _race.track.share_past(last, _race.cars[index].position)
	for row in _race.cars.size() * 2:
		var place := _race.track.slot(row, last + minf(share, 1.0))
		var is_clear := func(car: Node3D) -> bool:
			return car == _race.cars[index] or car.position.distance_to(place.origin) > 4.5
		if _race.cars.all(is_clear):
			_race.cars[index].replica.teleport(_race.track.global_transform * place)
			return


## Players who are not ready watch this race, and so do those for whom there is no room.
func _line_up() -> void:
	for peer: int in _state.ready.slice(0, _race.grid_size):
		_state.racers.append(Racer.new(_state.players[peer], peer))
		_state.racers[-1].key = _keys[peer]
	while _state.racers.size() < _race.grid_size:
		_state.racers.append(Racer.new("Bot %d" % (_state.racers.size() + 1), 0))
	_state.ready.clear()
	_state.number += 1
	_state.laps = _race.laps
	_state.start_time = INF
	_begin(State.Phase.LOADING, LOADING_WAIT)


func _unused_name(wish: String) -> String:
	var base := wish.strip_edges() if wish.strip_edges() else "Player"
	var unused := base
	var number := 1
	while unused in _state.players.values():
		number += 1
		unused = "%s %d" % [base, number]
	return unused


func _is_present(racer: Racer) -> bool:
	return racer.peer in _state.players


## A bot needs no loading, and a player who has left is not waited for.
func _has_loaded(racer: Racer) -> bool:
	return not _is_present(racer) or _loaded.get(racer.peer) == _state.number


func _on_crossed(replica: VehicleReplica, time: float, checkpoint: int) -> void:
	var index := _race.cars.find(replica.get_parent())
	if not multiplayer.is_server() or index < 0 or time < _state.start_time:
		return
	var racer := _state.racers[index]
	if _state.phase != State.Phase.RACING or _state.has_finished(racer):
		return
	racer.add_crossing(checkpoint, time - _state.start_time)
	if _state.has_finished(racer):
		_state.deadline = minf(_state.deadline, time + FINISH_WAIT)
	_publish()


## Their car stays in the race, and a bot drives it until they are back.
func _on_peer_disconnected(peer: int) -> void:
	if multiplayer.is_server():
		for by_peer: Dictionary in [_state.players, _keys, _loaded, _listening, _behind]:
			by_peer.erase(peer)
		_state.ready.erase(peer)
		_state.deadline = _state.deadline if _state.racers or _state.ready else INF
		_publish()


func _begin(phase: State.Phase, longest: float) -> void:
	_state.phase = phase
	_state.deadline = _race.network.get_world_time() + longest
	_publish()


func _publish() -> void:
	for peer in _state.players:
		if peer != 1:
			_behind[peer] = true
	_race.follow_state()
