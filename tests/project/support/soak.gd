extends "game.gd"
## Four players race on two tracks in turn, while all that can go wrong does. All of it follows from
## a seed.

const Tally = preload("soak_tally.gd")
const Track = preload("soak_track.gd")

const PLAYERS = 4
const TRACKS = 2
const RACE_TIME = 30.0
const LONGEST_FAULT = 5.0

var tally = Tally.new()

var _dice = RandomNumberGenerator.new()
var _is_served = false
## The peer of each player, and those that the cars of this track were spawned for.
var _players = []
var _first_drivers = []
var _host = 1
var _next_id = 1
var _is_racing = false
var _speeds = []
## By peer: its line, when it has joined, its track, and when its stall ends.
var _lines = {}
var _joined = {}
var _tracks = {}
var _stalled_until = {}


func _init(game_seed):
	_dice.seed = game_seed
	super(_dice.randf_range(30.0, 200.0), game_seed)
	_is_served = game_seed % 2 == 1
	link.mesh = game_seed % 4 >= 2
	var is_strict = _dice.randf() < 0.5
	prepare = func(peer): peer.network.enforce_checks = is_strict
	ticked.connect(_on_ticked)


func play():
	for player in PLAYERS:
		_players.append(await _join(player))
	for _track in TRACKS:
		await _change_track()
		await _race()
	tally.reported = violations


func _join(player):
	var id = _next_id
	_next_id += 1
	_lines[id] = _dice.randi_range(0, 4) if id > 1 else SimulatedLink.LINE_WIRED
	link.set_line(id, _lines[id])
	join(id)
	_joined[id] = time
	tally.note_joining(id, _is_congested(id) or _is_congested(_host))
	if _is_racing:
		_load_track(id)
	await run_for(0.12)
	network(_host).set_player_key(id, "player %d" % player)
	return id


func _is_congested(id):
	return _lines[id] == SimulatedLink.LINE_CONGESTED


func _load_track(id):
	if _tracks.has(id):
		_tracks[id].free()
	_tracks[id] = Track.new(_first_drivers, _is_served)
	_tracks[id].crossed.connect(tally.hear.bind(id))
	peers[id].add_child(_tracks[id])
	if id == _host:
		for index in PLAYERS:
			_tracks[id].cars[index].get_node("Replica").teleport(Track.slot(index))


## Each peer loads in its own time.
func _change_track():
	_first_drivers = _players.duplicate()
	var order = _players.map(func(id): return [_dice.randf(), id])
	order.sort()
	for turn in order:
		_load_track(turn[1])
		await run_for(_dice.randf_range(0.0, 1.5))
	await run_for(4.0)
	for id in _players:
		for index in PLAYERS:
			var off = _tracks[id].cars[index].position.distance_to(Track.slot(index).origin)
			tally.note_slot(off)


func _race():
	tally.begin_race(_players)
	_speeds = _players.map(func(_id): return _dice.randf_range(20.0, 27.0))
	_is_racing = true
	var end = time + RACE_TIME
	while time < end:
		await run_for(_dice.randf_range(1.0, 6.0))
		await _misfortune()
	await run_for(LONGEST_FAULT + 1.0)
	var finish = network(_host).get_world_time()
	await run_for(3.0)
	_is_racing = false
	tally.end_race(_host, _players, finish)


func _misfortune():
	var player = _dice.randi_range(0, PLAYERS - 1)
	var id = _players[player]
	var length = LONGEST_FAULT * _dice.randf() ** 2 + 0.05
	match _dice.randi_range(0, 9):
		0, 1, 2, 3:
			_stall_for(id, length)
		4, 5, 6:
			link.call("_black_out_peer", id, length)
			tally.note_silence(id if id != _host else null, time, time + length)
		7 when id != _host:
			await _crash_and_return(player, length)
		8 when link.mesh:
			await _crash_and_return(_players.find(_host), length)
		9 when link.mesh and _stalled_until.is_empty() and time - _joined[id] > 8.0:
			network(_host).host_peer = id
			await _find_host(id)


func _stall_for(id, seconds):
	_stalled_until[id] = time + seconds
	stall(id, true)
	tally.note_silence(id, time, time + seconds)
	tally.note_stall(id)


## The others notice only after `seconds`. A client is back in half the cases by then.
func _crash_and_return(player, seconds):
	var old = _players[player]
	var is_back_first = old != _host and _dice.randf() < 0.5
	_stall_for(old, INF)
	await run_for(seconds)
	if is_back_first:
		_players[player] = await _join(player)
		await run_for(1.0)
	for known in [_stalled_until, _tracks, _joined]:
		known.erase(old)
	leave(old)
	if old == _host:
		await _find_host()
	if not is_back_first:
		_players[player] = await _join(player)
	# Until it has the whole game, it could not take that over.
	await run_for(2.0)


func _find_host(wanted = 0):
	_host = 0
	while _host == 0:
		await run_for(0.1)
		var named = each(func(id): return network(id).host_peer)
		if named.count(named[0]) == named.size() and peers.has(named[0]):
			_host = named[0] if wanted in [0, named[0]] else 0
	tally.note_new_host(_host)


func _on_ticked(peer):
	var id = peer.id
	if _stalled_until.has(id):
		if time >= _stalled_until[id]:
			_stalled_until.erase(id)
			stall(id, false)
			tally.note_stall(id)
		return
	tally.note_tick(id, peer.network.get_world_time())
	if _host and not _stalled_until.has(_host) and time - _joined.get(id, INF) > 5.0:
		var clocks = [peer, peers[_host]].map(
			func(it): return it.network.get_time() - true_time(it)
		)
		tally.note_clock(id, _host, clocks[0] - clocks[1])
	if not (_is_racing and _tracks.has(id)):
		return
	for index in PLAYERS:
		var car = _tracks[id].cars[index]
		if car.get_node("Replica").is_driven_here():
			_tracks[id].drive(index, _speeds[index])
		if car.is_multiplayer_authority():
			tally.note_place(index, id, car.transform * car.center_of_mass, time)
