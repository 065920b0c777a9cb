extends RefCounted
## The offline run that a crash of a game's own vehicle is compared with. Figures against a
## reference with no crash in it would look perfect and mean nothing.

const KitCrashes := preload("crashes.gd")
const KitRun := preload("run.gd")
const KitVehicle := preload("vehicle.gd")

## No vehicle comes out of a crash this many times as fast as the fastest went in, plus so many m/s.
const LAUNCH := Vector2(2.0, 5.0)

## The run, which the caller must free. It is null if there is a problem.
var run: KitRun
## The cause and the fix.
var problem := ""


## Plays the crash under [param parent], with better aim each time until the vehicles meet.
func play(parent: Node, kind: String, mode: String, crash_seed: int, vehicle: KitVehicle) -> void:
	for attempt in KitCrashes.RELEASES.size():
		run = KitRun.new(KitCrashes.scenario(kind, mode, crash_seed, vehicle, attempt))
		await run.play_in(parent)
		problem = _fault(kind)
		if not problem:
			return
		run.free()
		run = null
	problem = 'in "%s", even offline, %s. It was %s' % [kind, problem, vehicle.describe_driving()]


func _fault(kind: String) -> String:
	var fastest_in := 0.0
	var fastest := 0.0
	var first_touch := INF
	for actor in run.scenario.actors.size():
		var track := run.track(actor)
		fastest_in = maxf(fastest_in, run.scenario.actors[actor].start_velocity.length())
		for index in range(track.index_at(0.5), track.times.size()):
			fastest = maxf(fastest, track.velocity(index).length())
		for other in track.touches:
			if other >= 0 or kind == "wall":
				first_touch = minf(first_touch, track.touches[other])
	if not (fastest < fastest_in * LAUNCH.x + LAUNCH.y):
		return (
			"a vehicle reaches %.0f m/s, so check its script for forces without a limit" % fastest
		)
	if kind == "near_miss" or first_touch < run.scenario.impact_time + 0.7:
		return ""
	var body := run.body(0) as PhysicsBody3D
	if body.collision_layer & body.collision_mask == 0:
		return "two of it pass through each other, so add its collision_layer to its collision_mask"
	return "the vehicles never meet, so give it a driver that holds the speed and keeps it straight"
