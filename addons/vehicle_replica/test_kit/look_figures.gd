extends RefCounted
## Whether a replica moves as the real vehicle does, wherever it is. Both tracks face +Z.

const KitFollowFigures := preload("follow_figures.gd")
const KitTrack := preload("track.gd")

## Less turning than this, in radians a second, and less wag, in radians a second squared, cannot
## be seen. Each counts as that much, so that a straight drive has ratios of 1.
const UNSEEN_TURNING := 0.02
const UNSEEN_WAG := 0.2

## How much faster than the real vehicle it moves along its own sideways axis, in metres a second.
## Each speed is the 99th percentile.
var slide: float
## Its mean yaw rate, as a multiple of the real vehicle's.
var turning: float
## The mean change of its yaw rate from tick to tick, as a multiple of the real vehicle's.
var wag: float


## Compares the ticks of [param shown] from a time on with those of [param real].
func _init(shown: KitTrack, real: KitTrack, from: float = 1.0) -> void:
	var to := minf(shown.times[-1], real.times[-1])
	var ours := _manner(shown, from, to)
	var theirs := _manner(real, from, to)
	slide = ours.x - theirs.x
	turning = maxf(ours.y, UNSEEN_TURNING) / maxf(theirs.y, UNSEEN_TURNING)
	wag = maxf(ours.z, UNSEEN_WAG) / maxf(theirs.z, UNSEEN_WAG)


## The slide, the turning and the wag of one track.
static func _manner(track: KitTrack, from: float, to: float) -> Vector3:
	var slides := PackedFloat64Array()
	var rates := PackedFloat64Array()
	var changes := PackedFloat64Array()
	var last_rate := NAN
	for index in range(track.index_at(from), track.index_at(to)):
		var rate := track.spin(index).y
		slides.append(absf(track.velocity(index).dot(track.poses[index].basis.x)))
		rates.append(absf(rate))
		if not is_nan(last_rate):
			changes.append(absf(rate - last_rate) / (track.times[index] - track.times[index - 1]))
		last_rate = rate
	return Vector3(
		KitFollowFigures.percentile(slides, 0.99),
		KitFollowFigures.mean(rates),
		KitFollowFigures.mean(changes)
	)
