extends RefCounted
## The worker's pack races. The races of one track, mode, method and round trip give one result.

const FollowFigures := preload("res://addons/vehicle_replica/test_kit/follow_figures.gd")
const RaceFigures := preload("res://addons/vehicle_replica/test_kit/race_figures.gd")
const Races := preload("res://addons/vehicle_replica/test_kit/races.gd")
const Run := preload("res://addons/vehicle_replica/test_kit/run.gd")

var _job: Dictionary
var _play: Callable


## [param play] takes a scenario, a method, a round trip and a seed, and gives the finished run.
func _init(job: Dictionary, play: Callable) -> void:
	_job = job
	_play = play


func measure() -> Array[Dictionary]:
	var results: Array[Dictionary] = []
	for track: String in Races.KitCircuit.KINDS if _job.races else []:
		var offline := await _race(track, "driver", "", 0.0, int(_job.races))
		for mode: String in ["driver", "server"]:
			for round_trip: float in _job.round_trips:
				results.append(await _cell(track, mode, _job.methods[0], round_trip, offline))
				print(
					"%s: raced the %s in %s mode at %d ms" % [_job.engine, track, mode, round_trip]
				)
		results.append(
			await _cell(track, "driver", "none", _job.round_trips[0], offline.slice(0, 1))
		)
	return results


## Plays over the network the races that [param offline] has the figures of.
func _cell(
	track: String, mode: String, method: String, round_trip: float, offline: Array[RaceFigures]
) -> Dictionary:
	var count := offline.size()
	var online := await _race(track, mode, method, round_trip, count)
	var gaps := PackedFloat64Array()
	for figures in online:
		gaps.append_array(figures.gaps)
	return {
		"engine": _job.engine,
		"track": track,
		"mode": mode,
		"method": method,
		"round_trip": int(round_trip),
		"cars": count * Races.CARS,
		"gap": FollowFigures.mean(gaps),
		"high_gap": FollowFigures.percentile(gaps, 0.99),
		"worst_gap": FollowFigures.percentile(gaps, 1.0),
		"spins": _sum(online, "spins"),
		"offline_spins": _sum(offline, "spins"),
		"teleports": _sum(online, "teleports"),
		"touching": _sum(online, "touching") / count,
		"offline_touching": _sum(offline, "touching") / count,
		"clock_error": _sum(online, "clock_error") / count,
	}


func _race(
	track: String, mode: String, method: String, round_trip: float, count: int
) -> Array[RaceFigures]:
	var all: Array[RaceFigures] = []
	for index in count:
		var race_seed := int(_job.first_seed) + index
		var race: Races = Races.scenario(track, race_seed)
		race.serve(mode == "server")
		var run: Run = await _play.call(race, method, round_trip, hash([race_seed, track]))
		all.append(RaceFigures.new(run))
		run.free()
	return all


static func _sum(all: Array[RaceFigures], figure: String) -> float:
	var total := 0.0
	for figures in all:
		total += figures.get(figure)
	return total
