extends "pack_figures.gd"
## The figures of one of the contact scenarios, some of them against its offline reference.

const KitEncounter := preload("encounter.gd")
const KitFootprint := preload("footprint.gd")
const KitStunts := preload("stunts.gd")
const KitTrack := preload("track.gd")

## A tow's first jerk, which is there offline too, is over after this many seconds.
const TAKING_UP := 1.0

var _run: KitRun
var _reference: KitRun


## Both runs must outlive it.
func _init(run: KitRun, reference: KitRun) -> void:
	super(run, KitEncounter.SETTLING)
	_run = run
	_reference = reference


## The least distance between the centres of the first two real bodies at one instant, in metres.
func least_distance() -> float:
	var one := _run.track(0)
	var two := _run.track(1)
	var least := INF
	for index in range(one.index_at(KitEncounter.SETTLING), one.index_at(two.times[-1])):
		least = minf(
			least, one.poses[index].origin.distance_to(two.pose_at(one.times[index]).origin)
		)
	return least


## The share by which the last actor ends further from its start, or less far, than offline.
func travel_error() -> float:
	return absf(_travel(_run) / _travel(_reference) - 1.0)


## By how much the hardest acceleration that the first driver feels exceeds that offline, in m/s².
func extra_surge() -> float:
	return _surge(_run) - _surge(_reference)


## The highest speed of any real body, as a multiple of that offline. Far above 1, a link between
## two bodies has pumped energy into them.
func speed_ratio() -> float:
	return _top_speed(_run) / _top_speed(_reference)


## The longest step that a replica of the last actor takes against the real one's way, in metres.
func jump_back() -> float:
	var actor := _run.scenario.actors.size() - 1
	var real := _run.track(actor)
	var longest := 0.0
	for shown in _replicas(actor):
		for index in range(shown.index_at(KitEncounter.SETTLING), shown.index_at(real.times[-1])):
			var way := KitFootprint.flat(real.velocity(real.index_at(shown.times[index])))
			var step := KitFootprint.flat(shown.poses[index].origin - shown.poses[index - 1].origin)
			longest = maxf(longest, -step.dot(way.normalized()))
	return longest


## In the loop: the furthest that a replica's centre gets beyond its surface, in metres.
func outside_loop() -> float:
	var furthest := 0.0
	for shown in _replicas(0):
		for index in range(
			shown.index_at(KitEncounter.SETTLING), shown.index_at(_run.track(0).times[-1])
		):
			furthest = maxf(furthest, KitStunts.outside_loop(shown.poses[index].origin))
	return furthest


func _replicas(actor: int) -> Array[KitTrack]:
	var tracks: Array[KitTrack] = []
	for peer in _run.peer_ids():
		if peer != _run.authority_of(actor):
			tracks.append(_run.track(actor, peer))
	return tracks


static func _travel(run: KitRun) -> float:
	var track := run.track(run.scenario.actors.size() - 1)
	var end := track.pose_at(run.scenario.duration - KitRun.CLOCK_SPREAD)
	return KitFootprint.flat(end.origin - track.poses[0].origin).length()


## It goes by ticks, since a driver does not feel the slip of the world time.
static func _surge(run: KitRun) -> float:
	var track := run.track(0, run.driver_of(0))
	var poses := track.poses
	var hardest := 0.0
	for index in range(track.index_at(KitEncounter.SETTLING + TAKING_UP), poses.size() - 1):
		var step := poses[index].origin - poses[index - 1].origin
		var change := poses[index + 1].origin - poses[index].origin - step
		hardest = maxf(hardest, KitFootprint.flat(change).length())
	return hardest * pow(Engine.physics_ticks_per_second, 2.0)


static func _top_speed(run: KitRun) -> float:
	var top := 0.0
	for actor in run.scenario.actors.size():
		var track := run.track(actor)
		for index in range(1, track.times.size()):
			top = maxf(top, track.velocity(index).length())
	return top
