extends RefCounted
## Holds what the gates of a soak say against what the real cars have done.

const Track = preload("soak_track.gd")

const STEP = 1.0 / 60.0
## A peer's clock is still being set for this many seconds after it has joined.
const SETTLING_TIME = 4.0
## The same if a queue may be full as it joins, so that it has yet to see the least delays.
const QUEUE_TIME = 15.0
## The host waits this many seconds for a silent car, and needs this many to ask about a silence.
const PATIENCE = 10.0
const ASKING_TIME = 0.5
## For this many seconds around a hand-over, two machines may simulate one car.
const HAND_OVER_TIME = 1.0

var crossings = 0
var host_changes = 0
## Each a sentence. These are crossings that are lost, doubled or out of order, steps back of a
## world time, and cars that are off their slots.
var faults = []
var reported = []
## The clocks' largest error, and that of a peer which may have joined behind a queue.
var worst_clock = 0.0
var worst_queued_clock = 0.0
## Real crossings of which the host could never be told, since the car was silent until its machine
## crashed, or for too long. The host's copy counts for those.
var untold = 0
## How often one of those has come out of turn, though in order at its own gate.
var out_of_turn = 0
## The races in which two peers have had different times for any of those, from two hosts.
var disputes = 0
## For sectors and for laps: each one's time less what the car drove, in seconds. They are by what
## has happened in it, as `_circumstance` names that.
var errors = {sector = {}, lap = {}}

## By peer: its crossings, its ticks, its last world time, its stalls, and its ticks since the last.
var _heard = {}
var _ticks = {}
var _world_times = {}
var _stalls = {}
var _calm_ticks = {}
## By peer: the seconds that its clock may take to settle.
var _settling_times = {}
## Each [peer, from, until] in which a peer has not reached the host. With no peer, none has.
var _silences = []
## The peers that have been in the whole race.
var _starters = []
## By car and peer: the last place. By car: the real crossings, and each time at which a machine has
## begun to simulate it.
var _places = {}
var _real = {}
var _hand_overs = {}


func begin_race(peers):
	_starters = peers.duplicate()
	for known in [_heard, _places, _real, _hand_overs]:
		known.clear()


func hear(crossing, peer):
	_heard.get_or_add(peer, []).append(crossing)


func note_slot(distance):
	if distance > 0.5:
		faults.append("a car is %.1f m off its slot" % distance)


func note_joining(peer, may_meet_queue):
	_settling_times[peer] = QUEUE_TIME if may_meet_queue else SETTLING_TIME


func note_silence(peer, from, until):
	_silences.append([peer, from, until])


## A new host that has just been cut off has missed what the others did meanwhile.
func note_new_host(host):
	host_changes += 1
	for silence in _silences.filter(func(it): return it[0] == host):
		silence[0] = null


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
	if mini(_calm_ticks.get(peer, 0), _calm_ticks.get(host, 0)) <= 1:
		return
	if _is_settling(peer):
		worst_queued_clock = maxf(worst_queued_clock, absf(error))
	else:
		worst_clock = maxf(worst_clock, absf(error))


func _is_settling(peer):
	return _ticks[peer] * STEP < _settling_times[peer]


## Takes the centre of mass of a car on the peer that simulates it, at the soak's own `time`.
func note_place(car, peer, place, time):
	var now = {gates = Track.gates_round(place), tick = _ticks[peer], place = place}
	var last = _places.get([car, peer], now)
	_places[[car, peer]] = now
	if last.tick + 1 != now.tick:
		_hand_overs.get_or_add(car, []).append(time)
		return
	var gate = floori(now.gates)
	if gate != (floori(last.gates) + 1) % Track.GATES:
		return
	var plane = Track.place(gate, 1.0)
	var early = inverse_lerp((place * plane).z, (last.place * plane).z, 0.0) * STEP
	var real = {gate = gate, peer = peer, stalls = _stalls.get(peer, 0), soak_time = time}
	# A crossing next to a stall may be timed on either side of that.
	real.is_at_stall = _calm_ticks[peer] < 8 and real.stalls > 0
	real.has_just_joined = _is_settling(peer)
	real.time = _world_times[peer] - early
	real.driven = now.tick * STEP - early
	_real.get_or_add(car, []).append(real)


## Judges all that has happened before the world time `finish`.
func end_race(host, peers, finish):
	var until_finish = func(peer):
		return _heard.get(peer, []).filter(func(it): return it[2] < finish)
	var is_told = func(crossing):
		var real = _twin(crossing, _real.get(crossing[0], []))
		return not (real and _is_untold(real))
	var stayers = _starters.filter(func(peer): return peer in peers)
	var witness = stayers[0] if stayers else host
	var all = until_finish.call(witness)
	var is_disputed = false
	for peer in peers:
		var own = until_finish.call(peer)
		var others = all if peer in _starters else all.slice(all.size() - own.size())
		if _are_alike(own, others):
			continue
		is_disputed = true
		if (
			_gates_by_car(own) != _gates_by_car(others)
			or not _are_alike(own.filter(is_told), others.filter(is_told))
		):
			faults.append("peer %d has heard other crossings than peer %s" % [peer, witness])
	disputes += int(is_disputed)
	faults += _disorders(all.filter(is_told))
	for gate in Track.GATES:
		faults += _disorders(all.filter(func(it): return it[1] == gate))
	out_of_turn += _disorders(all).size()
	for car in _real:
		_judge_car(car, all.filter(func(it): return it[0] == car), finish, not stayers.is_empty())
	crossings += all.size()


func _gates_by_car(told):
	var gates = {}
	for crossing in told:
		gates.get_or_add(crossing[0], []).append([crossing[1], crossing[3]])
	return gates


func _disorders(told):
	var early = range(1, told.size()).filter(func(at): return told[at][2] < told[at - 1][2])
	return early.map(func(at): return "%s comes after %s" % [told[at], told[at - 1]])


func _is_untold(real):
	var spell = [-INF, -INF]
	for silence in _silences.filter(func(it): return it[0] in [null, real.peer]):
		if silence[1] <= spell[1] + ASKING_TIME:
			spell[1] = maxf(spell[1], silence[2])
		elif silence[1] <= real.soak_time + ASKING_TIME:
			spell = silence.slice(1)
	return real.soak_time < spell[1] + ASKING_TIME and spell[1] - spell[0] > PATIENCE


## Two hosts may each have told some peers of a crossing, with times that differ in the last digits.
func _are_alike(ones, others):
	var is_alike = func(index):
		var pair = [ones[index], others[index]].map(func(it): return [it[0], it[1], it[3]])
		return pair[0] == pair[1] and absf(ones[index][2] - others[index][2]) < 0.001
	return ones.size() == others.size() and range(ones.size()).all(is_alike)


func _judge_car(car, told, finish, is_from_start):
	var real = _real[car]
	var passed = 0 if is_from_start or told.is_empty() else told[0][1] - int(told[0][3])
	for crossing in told:
		if crossing[1] != posmod(passed + int(crossing[3]), Track.GATES):
			faults.append("%s comes after gate %d" % [crossing, posmod(passed, Track.GATES)])
		passed = crossing[1] - int(not crossing[3])
	var due = real.filter(func(it): return it.time < finish - 0.05)
	if due and (told.is_empty() or told[-1][2] < due[-1].time - 0.05):
		faults.append("the crossing %s is lost" % [due[-1]])

	untold += real.filter(_is_untold).size()
	var twins = told.map(_twin.bind(real))
	for kind in [["sector", 1], ["lap", Track.GATES]]:
		for index in range(kind[1], told.size()):
			var ends = [twins[index - kind[1]], twins[index]]
			# Next to a stall only ticks tell what was driven, and two machines share no count of those.
			if null in ends or (ends[0].peer != ends[1].peer and ends.any(_is_at_stall)):
				continue
			var circumstance = _circumstance(car, ends)
			var clock = "time" if circumstance in ["untold", "handed over"] else "driven"
			var error = told[index][2] - told[index - kind[1]][2] - ends[1][clock] + ends[0][clock]
			errors[kind[0]].get_or_add(circumstance, []).append(error)


## The real crossing that one which was told stands for, if a real car has made it.
func _twin(crossing, real):
	var is_same = func(it): return it.gate == crossing[1] and absf(it.time - crossing[2]) < 6.0
	var found = real.filter(is_same)
	return found[0] if found.size() == 1 and crossing[3] else null


## What has happened between two real crossings of a car.
func _circumstance(car, ends):
	if ends.any(_is_untold):
		return "untold"
	var span = [ends[0].soak_time - HAND_OVER_TIME, ends[1].soak_time + HAND_OVER_TIME]
	var is_within = func(time): return span[0] < time and time < span[1]
	if _hand_overs[car].slice(1).any(is_within) and not ends.any(_is_at_stall):
		return "handed over"
	var has_stalled = ends[0].stalls != ends[1].stalls or ends.any(_is_at_stall)
	if ends[0].has_just_joined:
		return "joined and stalled" if has_stalled else "joined"
	if has_stalled:
		return "stalled"
	var slip = ends[1].time - ends[0].time - ends[1].driven + ends[0].driven
	return "slipped" if absf(slip) > 1e-4 else "steady"


func _is_at_stall(real):
	return real.is_at_stall
