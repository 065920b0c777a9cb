@tool
extends RefCounted
## One line of a plot: a figure of one vehicle on one peer, over time.

const ViewerLayer := preload("layer.gd")
const ViewerTrack := preload("track.gd")

var layer: ViewerLayer
var times := PackedFloat64Array()
var values := PackedFloat64Array()


func _init(of_layer: ViewerLayer) -> void:
	layer = of_layer


func add(time: float, value: float) -> void:
	times.append(time)
	values.append(value)


## Whether the line runs on from point [param index] to the next.
func is_joined(index: int) -> bool:
	return index + 1 < times.size() and times[index + 1] - times[index] <= ViewerTrack.LONGEST_REST


## The last value up to [param time], or NAN where there is no line.
func value_at(time: float) -> float:
	var index := times.bsearch(time + ViewerTrack.INSTANT, false) - 1
	if index < 0 or not (is_joined(index) or time - times[index] <= ViewerTrack.LONGEST_TICK):
		return NAN
	return values[index]


func peak(from: float = -INF, to: float = INF) -> float:
	var most := 0.0
	for index in range(times.bsearch(from), times.bsearch(to, false)):
		most = maxf(most, values[index])
	return most


func mean() -> float:
	var sum := 0.0
	for value in values:
		sum += value
	return sum / values.size()
