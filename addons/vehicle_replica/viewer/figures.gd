@tool
extends RefCounted
## The gap, speed and hand-over weight of one vehicle, in each layer that has it.

const ViewerLayer := preload("layer.gd")
const ViewerSeries := preload("series.gd")
const ViewerTrack := preload("track.gd")

var gaps: Array[ViewerSeries] = []
var speeds: Array[ViewerSeries] = []
var weights: Array[ViewerSeries] = []

var _recorded: Array[ViewerTrack] = []


func _init(layers: Array[ViewerLayer], vehicle: String) -> void:
	for layer in layers:
		if vehicle in layer.tracks and not layer.is_rerun():
			_recorded.append(layer.tracks[vehicle])
	for layer in layers:
		if vehicle in layer.tracks:
			_measure(layer, layer.tracks[vehicle])


## Null if the vehicle is no replica in [param layer].
func gap_of(layer: ViewerLayer) -> ViewerSeries:
	for series in gaps:
		if series.layer == layer:
			return series
	return null


func _measure(layer: ViewerLayer, track: ViewerTrack) -> void:
	var speed := ViewerSeries.new(layer)
	var weight := ViewerSeries.new(layer)
	for tick in track.times.size():
		speed.add(track.times[tick], track.velocities[tick].length())
		if not track.is_authority[tick]:
			weight.add(track.times[tick], track.weights[tick])
	speeds.append(speed)
	if not weight.times.is_empty():
		weights.append(weight)
	var gap := _gap(layer, track)
	if not gap.times.is_empty():
		gaps.append(gap)


## The distance from the authority at the same instant. Where the authority's recording is not
## open, that is known at the time of each snapshot.
func _gap(layer: ViewerLayer, track: ViewerTrack) -> ViewerSeries:
	var found: Dictionary[float, float] = {}
	for tick in track.times.size():
		var time := track.times[tick]
		var authority: ViewerTrack = null if track.is_authority[tick] else _authority_at(time)
		if authority:
			found[time] = track.transforms[tick].origin.distance_to(authority.pose_at(time).origin)
	for time in track.reports:
		if track.tick_at(time) >= 0 and not track.is_authority_at(time) and not _authority_at(time):
			found[time] = track.pose_at(time).origin.distance_to(track.reports[time])
	found.sort()
	var gap := ViewerSeries.new(layer)
	for time in found:
		gap.add(time, found[time])
	return gap


func _authority_at(time: float) -> ViewerTrack:
	for track in _recorded:
		if track.is_authority_at(time):
			return track
	return null
