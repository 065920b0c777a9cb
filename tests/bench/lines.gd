extends RefCounted
## The worker's pack races over real lines. The races of one line and mode give one result.

const FollowFigures := preload("res://addons/vehicle_replica/test_kit/follow_figures.gd")
const RaceFigures := preload("res://addons/vehicle_replica/test_kit/race_figures.gd")
const Races := preload("res://addons/vehicle_replica/test_kit/races.gd")
const Run := preload("res://addons/vehicle_replica/test_kit/run.gd")

const TRACK := "oval"

var _job: Dictionary
var _play: Callable
## For the present line and mode, how far each client's clock was from the host's in each tick.
var _clock_errors := PackedFloat64Array()


## [param play] takes a scenario, a method, a round trip, a seed and a function that prepares the
## run, and gives the finished run.
func _init(job: Dictionary, play: Callable) -> void:
	_job = job
	_play = play


func measure() -> Array[Dictionary]:
	var results: Array[Dictionary] = []
	var offline_spins := 0
	for race_seed in _seeds():
		var run: Run = await _play.call(Races.scenario(TRACK, race_seed), "", 0.0, 0)
		offline_spins += RaceFigures.new(run).spins
		run.free()
	for line: Dictionary in _job.lines if _job.line_races else []:
		for mode: String in ["driver", "server"]:
			results.append(await _cell(line, mode))
			results[-1].offline_spins = offline_spins
			print("%s: raced over %s in %s mode" % [_job.engine, line.name, mode])
	return results


func _seeds() -> PackedInt64Array:
	return range(int(_job.first_seed), int(_job.first_seed + _job.line_races))


func _cell(line: Dictionary, mode: String) -> Dictionary:
	var round_trip: float = _job.round_trips[0]
	var gaps := PackedFloat64Array()
	var spins := 0
	_clock_errors.clear()
	for race_seed in _seeds():
		var race: Races = Races.scenario(TRACK, race_seed)
		race.serve(mode == "server")
		var run: Run = await _play.call(
			race, _job.methods[0], round_trip, hash([race_seed, TRACK]), _prepare.bind(line)
		)
		var figures := RaceFigures.new(run)
		gaps.append_array(figures.gaps)
		spins += figures.spins
		run.free()
	return {
		"engine": _job.engine,
		"line": line.name,
		"mode": mode,
		"round_trip": int(round_trip),
		"cars": _seeds().size() * Races.CARS,
		"gap": FollowFigures.mean(gaps),
		"high_gap": FollowFigures.percentile(gaps, 0.99),
		"spins": spins,
		"clock_error": FollowFigures.mean(_clock_errors),
		"worst_clock_error": FollowFigures.percentile(_clock_errors, 1.0),
	}


## Gives every client the line.
func _prepare(run: Run, line: Dictionary) -> void:
	run.stage.ticked.connect(_read_clock.bind(run))
	if line.has("line"):
		run.stage.line = int(line.line)
		return
	for client: int in run.peer_ids().slice(1):
		run.stage.set_trace(client, line.has_delays, line.up, line.down)


## The shared clock, unlike world time, has no lead in it and is not rounded to the host's ticks.
func _read_clock(peer: Run.KitPeer, run: Run) -> void:
	if peer.id != 1 and run.elapsed() > Races.COUNTDOWN:
		var hosts_time := run.stage.peers[1].network.get_time() + peer.phase
		_clock_errors.append(absf(peer.network.get_time() - hosts_time))
