extends RefCounted
## How well all the replicas of a run, on all its peers, follow their authorities.

const KitFollowFigures := preload("follow_figures.gd")
const KitRun := preload("run.gd")

## The distance from each replica to the real vehicle at each of its ticks, in metres.
var gaps := PackedFloat64Array()
## How often a replica was put in its place by a jump.
var teleports := 0
## The share of its ticks in which a real vehicle touches another, as a mean over the vehicles.
var touching := 0.0
## How far the worst client's world time is from the true time, in seconds.
var clock_error: float


## Measures from [param from] seconds on. An offline run has no gaps.
func _init(run: KitRun, from: float) -> void:
	clock_error = run.clock_error()
	var count := run.scenario.actors.size()
	for actor in count:
		var real := run.track(actor)
		touching += real.touching_ticks / float(real.times.size() - real.index_at(from)) / count
		for peer in run.peer_ids():
			if peer != run.authority_of(actor):
				var shown := run.track(actor, peer)
				var start := run.measuring_start(actor, peer, from)
				gaps.append_array(KitFollowFigures.new(shown, real, start).gaps)
				teleports += shown.teleports_since(start)


func gap() -> float:
	return KitFollowFigures.mean(gaps)


## The 99th percentile.
func high_gap() -> float:
	return KitFollowFigures.percentile(gaps, 0.99)


func worst_gap() -> float:
	return KitFollowFigures.percentile(gaps, 1.0)
