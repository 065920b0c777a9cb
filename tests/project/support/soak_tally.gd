extends RefCounted
## Holds what the gates of a soak say against what the real cars have done.

const Track = preload("soak_track.gd")

const STEP = 1.0 / 60.0
## A peer's clock is still being set for this many seconds after it has joined.
const SETTLING_TIME = 4.0

var crossings = 0
var host_changes = 0
## Each a sentence. These are crossings that are lost, doubled or out of order, steps back of a
## world time, and cars that are off their slots.
var faults = []
var reported = []
var worst_clock = 0.0
## For sectors and for laps: each one's time less what the car drove, in seconds. They are by
## whether the car's machine has just joined, has stalled in it, has slipped a tick to follow the
## host's clock, or has done none of that.
var errors = {
	sector = {joined = [], stalled = [], slipped = [], steady = []},
	lap = {joined = [], stalled = [], slipped = [], steady = []},
}

## By peer: its crossings, its ticks, its last world time, its stalls, and its ticks since the last.
var _heard = {}
var _ticks = {}
var _world_times = {}
var _stalls = {}
var _calm_ticks = {}
## The peers that have been in the whole race.
var _starters = []
## By car and peer: the last place. By car: the real crossings.
var _places = {}
var _real = {}


func begin_race(peers):
	_starters = peers.duplicate()
	for known in [_heard, _places, _real]:
		known.clear()


func hear(crossing, peer):
	_heard.get_or_add(peer, []).append(crossing)


func note_slot(distance):
	if distance > 0.5:
		faults.append("a car is %.1f m off its slot" % distance)


func note_stall(peer):
	_stalls[peer] = _stalls.get(peer, 0) + 1
	for real in _real.values().map(func(list): return list[-1]):
		if real.peer == peer and _ticks[peer] * STEP - real.driven < 8 * STEP:
			real.is_at_stall = true
	_calm_ticks[peer] = 0


func note_tick(peer, world_time):
	if world_time < _world_times.get(peer, 0.0) and _ticks[peer] > 2:
		faults.append("peer %d's world time steps back at %.2f" % [peer, world_time])
	_world_times[peer] = world_time
	_ticks[peer] = _ticks.get(peer, 0) + 1
	_calm_ticks[peer] = _calm_ticks.get(peer, 0) + 1


func note_clock(peer, host, error):
	# A stalled peer catches up in its first tick.
	if mini(_calm_ticks.get(peer, 0), _calm_ticks.get(host, 0)) > 1:
		worst_clock = maxf(worst_clock, absf(error))


## Takes the centre of mass of a car on the peer that simulates it.
func note_place(car, peer, place):
	var now = {gates = Track.gates_round(place), tick = _ticks[peer], place = place}
	var last = _places.get([car, peer], now)
	_places[[car, peer]] = now
	var gate = floori(now.gates)
	if last.tick + 1 != now.tick or gate != (floori(last.gates) + 1) % Track.GATES:
		return
	var plane = Track.place(gate, 1.0)
	var early = inverse_lerp((place * plane).z, (last.place * plane).z, 0.0) * STEP
	var real = {gate = gate, peer = peer, stalls = _stalls.get(peer, 0)}
	# A crossing next to a stall may be timed on either side of that.
	real.is_at_stall = _calm_ticks[peer] < 8 and real.stalls > 0
	real.has_just_joined = now.tick * STEP < SETTLING_TIME
	real.time = _world_times[peer] - early
	real.driven = now.tick * STEP - early
	_real.get_or_add(car, []).append(real)


## Judges all that has happened before the world time `finish`.
func end_race(host, peers, finish):
	var until_finish = func(peer):
		return _heard.get(peer, []).filter(func(it): return it[2] < finish)
	var witness = _starters.filter(func(peer): return peer in peers).front()
	var all = until_finish.call(witness if witness else host)
	for peer in peers:
		var own = until_finish.call(peer)
		if not _are_alike(own, all if peer in _starters else all.slice(all.size() - own.size())):
			faults.append("peer %d has heard other crossings than peer %s" % [peer, witness])
	for index in range(1, all.size()):
		if all[index][2] < all[index - 1][2]:
			faults.append("%s comes after %s" % [all[index], all[index - 1]])
	for car in _real:
		_judge_car(all.filter(func(it): return it[0] == car), _real[car], finish, witness != null)
	crossings += all.size()


## Two hosts may each have told some peers of a crossing, with times that differ in the last digits.
func _are_alike(ones, others):
	var is_alike = func(index):
		var pair = [ones[index], others[index]].map(func(it): return [it[0], it[1], it[3]])
		return pair[0] == pair[1] and absf(ones[index][2] - others[index][2]) < 0.001
	return ones.size() == others.size() and range(ones.size()).all(is_alike)


func _judge_car(told, real, finish, is_from_start):
	var passed = 0 if is_from_start or told.is_empty() else told[0][1] - int(told[0][3])
	for crossing in told:
		if crossing[1] != posmod(passed + int(crossing[3]), Track.GATES):
			faults.append("%s comes after gate %d" % [crossing, posmod(passed, Track.GATES)])
		passed = crossing[1] - int(not crossing[3])
	var due = real.filter(func(it): return it.time < finish - 0.05)
	if due and (told.is_empty() or told[-1][2] < due[-1].time - 0.05):
		faults.append("the crossing %s is lost" % [due[-1]])

	var twins = told.map(_twin.bind(real))
	for kind in [["sector", 1], ["lap", Track.GATES]]:
		for index in range(kind[1], told.size()):
			var ends = [twins[index - kind[1]], twins[index]]
			if ends[0] and ends[1] and ends[0].peer == ends[1].peer:
				_note_error(errors[kind[0]], told[index][2] - told[index - kind[1]][2], ends)


## The real crossing that one which was told stands for, if a real car has made it.
func _twin(crossing, real):
	var is_same = func(it): return it.gate == crossing[1] and absf(it.time - crossing[2]) < 6.0
	var found = real.filter(is_same)
	return found[0] if found.size() == 1 and crossing[3] else null


func _note_error(lists, time, ends):
	var driven = ends[1].driven - ends[0].driven
	var has_slipped = absf(ends[1].time - ends[0].time - driven) > 1e-4
	var has_stalled = ends[0].stalls != ends[1].stalls or ends.any(func(it): return it.is_at_stall)
	var kind = "stalled" if has_stalled else "slipped" if has_slipped else "steady"
	lists["joined" if ends[0].has_just_joined else kind].append(time - driven)
