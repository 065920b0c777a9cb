extends RefCounted
## How closely a replica follows its authority. All is taken from the bodies' transforms.

const KitFootprint := preload("footprint.gd")
const KitTrack := preload("track.gd")

## The distance at the same instant, for each tick, in metres.
var gaps := PackedFloat64Array()
## The rotation between the two at the same instant, for each tick, in degrees.
var angles := PackedFloat64Array()
## The replica's height above the authority, for each tick, in metres.
var heights := PackedFloat64Array()
## The change from tick to tick of the difference in ground velocity, in metres a second.
var ripples := PackedFloat64Array()


## Compares the ticks of [param shown] between two times with [param real].
func _init(shown: KitTrack, real: KitTrack, from: float = 1.0, to: float = INF) -> void:
	var last_apart := Vector3.INF
	var last_drift := Vector2.INF
	for index in range(shown.index_at(from), shown.index_at(minf(to, real.times[-1]))):
		var truth := real.pose_at(shown.times[index])
		var apart := shown.poses[index].origin - truth.origin
		var turn := (truth.basis.transposed() * shown.poses[index].basis).get_rotation_quaternion()
		var drift := (
			KitFootprint.flat(apart - last_apart) / (shown.times[index] - shown.times[index - 1])
		)
		gaps.append(apart.length())
		heights.append(apart.y)
		angles.append(
			rad_to_deg(2.0 * atan2(Vector3(turn.x, turn.y, turn.z).length(), absf(turn.w)))
		)
		if last_drift.is_finite():
			ripples.append(drift.distance_to(last_drift))
		last_apart = apart
		last_drift = drift


func gap() -> float:
	return mean(gaps)


func worst_gap() -> float:
	return percentile(gaps, 1.0)


func angle() -> float:
	return mean(angles)


## The 99th percentile.
func ripple() -> float:
	return percentile(ripples, 0.99)


## The furthest that the replica floats or sinks.
func worst_height() -> float:
	return maxf(percentile(heights, 1.0), -percentile(heights, 0.0))


## NaN for no values, so that an empty measurement passes no check.
static func mean(values: PackedFloat64Array) -> float:
	var sum := 0.0
	for value in values:
		sum += value
	return sum / values.size()


static func percentile(values: PackedFloat64Array, share: float) -> float:
	var sorted := values.duplicate()
	sorted.sort()
	return sorted[roundi(share * (sorted.size() - 1))] if sorted else NAN
