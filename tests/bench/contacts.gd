extends RefCounted
## The worker's contact scenarios. Each run gives one result.

const ContactFigures := preload("res://addons/vehicle_replica/test_kit/contact_figures.gd")
const Contacts := preload("res://addons/vehicle_replica/test_kit/contacts.gd")
const Run := preload("res://addons/vehicle_replica/test_kit/run.gd")

## Stands for a figure of a run that has blown up, as JSON has no NaN.
const WORST := 1e9

var _job: Dictionary
var _play: Callable
var _results: Array[Dictionary] = []


## [param play] takes a scenario, a method, a round trip and a seed, and gives the finished run.
func _init(job: Dictionary, play: Callable) -> void:
	_job = job
	_play = play


func measure() -> Array[Dictionary]:
	for index in int(_job.contacts):
		for kind in Contacts.KINDS:
			var contact_seed := int(_job.first_seed) + index
			var scenario := Contacts.scenario(kind, contact_seed)
			var reference: Run = await _play.call(scenario, "", 0.0, 0)
			if index == 0:
				await _measure(kind, reference, "none", _job.round_trips[0], contact_seed)
			for is_served: bool in (
				[false, true] if kind in Contacts.KitBallGames.KINDS else [false]
			):
				scenario.serve(is_served)
				for round_trip: float in _job.round_trips:
					await _measure(kind, reference, _job.methods[0], round_trip, contact_seed)
			reference.free()
		print("%s: %d of %d rounds of contacts" % [_job.engine, index + 1, _job.contacts])
	return _results


func _measure(
	kind: String, reference: Run, method: String, round_trip: float, contact_seed: int
) -> void:
	var scenario := reference.scenario
	var run: Run = await _play.call(scenario, method, round_trip, hash([contact_seed, kind]))
	var figures := ContactFigures.new(run, reference)
	var values := {
		"gap": figures.gap(),
		"high_gap": figures.high_gap(),
		"worst_gap": figures.worst_gap(),
		"teleports": figures.teleports,
		"touching": figures.touching,
		"offline_touching": ContactFigures.new(reference, reference).touching,
		"clock_error": figures.clock_error,
		"travel_error": figures.travel_error(),
		"extra_surge": figures.extra_surge(),
		"speed_ratio": figures.speed_ratio(),
		"jump_back": figures.jump_back(),
	}
	if scenario.actors.size() > 1:
		values.least_distance = figures.least_distance()
	if kind == "loop":
		values.outside_loop = figures.outside_loop()
	for key: String in values:
		values[key] = values[key] if values[key] < WORST else WORST
	var mode := "server" if scenario.actors[0].served else "driver"
	values.merge({"engine": _job.engine, "kind": kind, "mode": mode, "method": method})
	values.round_trip = int(round_trip)
	_results.append(values)
	run.free()
