extends RefCounted
## How deep the boxes around vehicles' bodies get into each other, seen from above, in metres.

const KitFootprint := preload("footprint.gd")
const KitRun := preload("run.gd")
const KitTrack := preload("track.gd")

## A vehicle that is tipped further than this from upright has no footprint. It is a cosine.
const UPRIGHT := 0.9


## The deepest on any peer, from [param from] seconds on.
static func on_screens(run: KitRun, from: float) -> float:
	var deepest := 0.0
	for peer in run.peer_ids():
		deepest = maxf(deepest, _among(run, peer, from))
	return deepest


## The deepest between the real vehicles at one instant, wherever each is simulated.
static func of_real_vehicles(run: KitRun, from: float) -> float:
	return _among(run, 0, from)


static func _among(run: KitRun, peer: int, from: float) -> float:
	var deepest := 0.0
	var actors := run.scenario.actors
	for second in actors.size():
		for first in second:
			var one := run.track(first, peer)
			var two := run.track(second, peer)
			deepest = maxf(
				deepest, _between(one, actors[first].hull(), two, actors[second].hull(), from)
			)
	return deepest


static func _between(
	one: KitTrack, one_hull: AABB, two: KitTrack, two_hull: AABB, from: float
) -> float:
	var deepest := 0.0
	var one_size := one_hull.size
	var two_size := two_hull.size
	var reach := (one_size.length() + two_size.length()) / 2.0
	# Beyond this difference in height, one lies on the other.
	var level := (one_size.y + two_size.y) / 3.0
	var is_one_world := one.times == two.times
	for index in range(one.index_at(from), one.index_at(two.times[-1])):
		var here := one.poses[index].translated_local(one_hull.get_center())
		var there := two.poses[index] if is_one_world else two.pose_at(one.times[index])
		there = there.translated_local(two_hull.get_center())
		if here.origin.distance_to(there.origin) > reach:
			continue
		var is_level := absf(here.origin.y - there.origin.y) < level
		if is_level and minf(here.basis.y.y, there.basis.y.y) > UPRIGHT:
			deepest = maxf(deepest, -KitFootprint.separation(here, one_size, there, two_size))
	return deepest
