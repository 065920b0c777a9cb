extends RefCounted
## How a networked crash differs from its offline reference. All is taken from the bodies'
## transforms.

const KitFootprint := preload("footprint.gd")
const KitRun := preload("run.gd")
const KitScenario := preload("scenario.gd")
const KitTrack := preload("track.gd")

const OUTCOME_AFTER := 1.0
const WINDOW := 1.5
## A contact or a miss counts as beyond doubt from this overlap or clearance, in metres.
const CLEAR_CUT := 0.3


## When the first contact happens in [param reference]; if none does, when it was meant to.
static func impact_time(reference: KitRun) -> float:
	var first := INF
	for actor in reference.scenario.actors.size():
		for time: float in reference.track(actor).touches.values():
			first = minf(first, time)
	return first if first < reference.scenario.duration - WINDOW else reference.scenario.impact_time


## The worst vehicle's ground distance, on its authority, from its place in the reference one second
## after the impact.
static func outcome_error(run: KitRun, reference: KitRun) -> float:
	var time := impact_time(reference) + OUTCOME_AFTER
	var worst := 0.0
	for actor in run.scenario.actors.size():
		var apart := (
			run.track(actor).pose_at(time).origin - reference.track(actor).pose_at(time).origin
		)
		worst = maxf(worst, KitFootprint.flat(apart).length())
	return worst


## The largest gap of any replica in the 1.5 s after the impact.
static func disagreement(run: KitRun, reference: KitRun) -> float:
	var gap := func(shown: KitTrack, real: KitTrack, index: int) -> float:
		return shown.poses[index].origin.distance_to(real.pose_at(shown.times[index]).origin)
	return _worst(run, impact_time(reference), 0.0, gap)


## The fastest that any replica moves sideways relative to its authority, from half a second after
## the impact on: the slide with which a hand-over ends.
static func slide(run: KitRun, reference: KitRun) -> float:
	var sideways := func(shown: KitTrack, real: KitTrack, index: int) -> float:
		var extra := shown.velocity(index) - real.velocity(real.index_at(shown.times[index]))
		return absf(extra.dot(shown.poses[index].basis.x))
	return _worst(run, impact_time(reference), 0.5, sideways)


## The largest share by which the vehicles' kinetic energy on any peer exceeds the reference's,
## either before the impact or at the same moment, whichever is higher. A peer that runs ahead may
## not know yet that the other driver has braked, so its own energy before the impact counts too.
static func energy_gain(run: KitRun, reference: KitRun) -> float:
	var impact := impact_time(reference)
	var before := _energy(reference, 1, impact - 0.04)
	var worst := 0.0
	var own_before: Dictionary[int, float] = {}
	for actor in run.scenario.actors.size():
		if run.driver_of(actor) != run.authority_of(actor):
			own_before[run.driver_of(actor)] = _energy(run, run.driver_of(actor), impact - 0.1)
	var clock := reference.track(0)
	for index in range(clock.index_at(impact), clock.index_at(impact + WINDOW)):
		var allowed := maxf(before, _energy(reference, 1, clock.times[index]))
		for peer in run.peer_ids():
			var most := maxf(allowed, own_before.get(peer, 0.0))
			worst = maxf(worst, _energy(run, peer, clock.times[index]) / most - 1.0)
	return worst


## Whether two vehicles touch in the reference but not on the authority of either, or the other way
## round, although they overlap or clear each other by [constant CLEAR_CUT] or more.
static func missed(run: KitRun, reference: KitRun) -> bool:
	var count := run.scenario.actors.size()
	for one in count:
		for two in count:
			var expected := two in reference.track(one).touches
			if one != two and expected != (two in run.track(one).touches):
				if absf(_clearance(reference, one, two)) >= CLEAR_CUT:
					return true
	return false


## The largest [param figure] of any vehicle on any peer, from [param delay] after the impact on.
static func _worst(run: KitRun, impact: float, delay: float, figure: Callable) -> float:
	var worst := 0.0
	for peer in run.peer_ids():
		for actor in run.scenario.actors.size():
			var shown := run.track(actor, peer)
			for index in range(shown.index_at(impact + delay), shown.index_at(impact + WINDOW)):
				worst = maxf(worst, figure.call(shown, run.track(actor), index))
	return worst


## How close two vehicles come. If they touch: how deep they would have gone by carrying straight
## on.
static func _clearance(reference: KitRun, one: int, two: int) -> float:
	var first := reference.track(one)
	var second := reference.track(two)
	var actors := reference.scenario.actors
	var touch: float = first.touches.get(two, INF)
	var last := first.index_at(touch - 0.02) if is_finite(touch) else first.times.size() - 1
	var least := INF
	for index in range(1, last + (30 if is_finite(touch) else 0)):
		var held := mini(index, last)
		var ahead := (index - held) / 60.0
		var here := first.poses[held].translated(first.velocity(held) * ahead)
		var there := second.poses[held].translated(second.velocity(held) * ahead)
		least = minf(
			least, KitFootprint.separation(here, actors[one].size, there, actors[two].size)
		)
	return least


static func _energy(run: KitRun, peer: int, time: float) -> float:
	var total := 0.0
	for index in run.scenario.actors.size():
		var actor := run.scenario.actors[index]
		var track := run.track(index, peer)
		var tick := track.index_at(time)
		var squares := actor.size * actor.size
		var inertia := (Vector3.ONE * (squares.x + squares.y + squares.z) - squares) / 12.0
		var spin := track.spin(tick)
		total += (
			actor.mass / 2.0 * (track.velocity(tick).length_squared() + spin.dot(inertia * spin))
		)
	return total
