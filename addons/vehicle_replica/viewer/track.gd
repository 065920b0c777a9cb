@tool
extends RefCounted
## One vehicle as one peer had it, which can be asked about any moment.

## Ticks further apart than this have a pause between them.
const LONGEST_TICK := 0.11
## A vehicle that stands still is recorded only once a second, or a little later if it sleeps.
const LONGEST_REST := 1.6
const RESTING_SPEED := 0.5
const RESTING_DISTANCE := 0.1
## Times closer than this are the same.
const INSTANT := 1e-5

var bounds: AABB
var times: PackedFloat64Array
var transforms: Array[Transform3D]
var velocities: PackedVector3Array
var is_authority: PackedByteArray
var weights: PackedFloat64Array
## Where the snapshots that it received put the authority, by their time.
var reports: Dictionary[float, Vector3] = {}


func _init(recording: VehicleRecording, vehicle: String) -> void:
	var track := recording.get_track(vehicle)
	bounds = recording.get_bounds(vehicle)
	times = track.times
	transforms = track.transforms
	velocities = track.velocities
	is_authority = track.is_authority
	weights = track.weights
	var snapshots := recording.get_snapshots(vehicle)
	for index: int in snapshots.times.size():
		reports[snapshots.times[index]] = snapshots.transforms[index].origin


## The tick that [param time] falls in, or -1 if the vehicle was not recorded then.
func tick_at(time: float) -> int:
	var tick := times.bsearch(time + INSTANT, false) - 1
	if tick < 0 or _runs_on(tick):
		return tick
	return tick if time - times[tick] <= (LONGEST_REST if _rests_after(tick) else INSTANT) else -1


## The pose at a [param time] that has a tick.
func pose_at(time: float) -> Transform3D:
	var tick := tick_at(time)
	if not _runs_on(tick):
		return transforms[tick]
	var share := clampf(inverse_lerp(times[tick], times[tick + 1], time), 0.0, 1.0)
	return transforms[tick].interpolate_with(transforms[tick + 1], share)


func is_authority_at(time: float) -> bool:
	var tick := tick_at(time)
	return tick >= 0 and is_authority[tick] == 1


func is_ever_replica() -> bool:
	return is_authority.has(0)


## The time of the nearest tick in [param direction], 1 or -1. Infinite if there is none.
func next_time(time: float, direction: int) -> float:
	var tick := times.bsearch(time + INSTANT * direction) - (1 if direction < 0 else 0)
	return times[tick] if tick >= 0 and tick < times.size() else INF * direction


func _runs_on(tick: int) -> bool:
	if tick + 1 >= times.size():
		return false
	var length := times[tick + 1] - times[tick]
	return length > 0.0 and length <= LONGEST_TICK


## Whether a pause after [param tick] is a standstill, and no hole in the recording.
func _rests_after(tick: int) -> bool:
	if velocities[tick].length() < RESTING_SPEED:
		return true
	return (
		tick + 1 < times.size()
		and transforms[tick].origin.distance_to(transforms[tick + 1].origin) < RESTING_DISTANCE
	)
