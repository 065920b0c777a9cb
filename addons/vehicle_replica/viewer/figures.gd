@tool
extends RefCounted
## The gap, speed and hand-over weight of one vehicle, in each layer that has it.

const Layer := preload("layer.gd")
const Series := preload("series.gd")
const Track := preload("track.gd")

var gaps: Array[Series] = []
var speeds: Array[Series] = []
var weights: Array[Series] = []

var _recorded: Array[Track] = []


func _init(layers: Array[Layer], vehicle: String) -> void:
	for layer in layers:
		if vehicle in layer.tracks and not layer.is_rerun():
			_recorded.append(layer.tracks[vehicle])
	for layer in layers:
		if vehicle in layer.tracks:
			_measure(layer, layer.tracks[vehicle])


## Null if the vehicle is no replica in [param layer].
func gap_of(layer: Layer) -> Series:
	for series in gaps:
		if series.layer == layer:
			return series
	return null


func _measure(layer: Layer, track: Track) -> void:
	var speed := Series.new(layer)
	var weight := Series.new(layer)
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
func _gap(layer: Layer, track: Track) -> Series:
	var found: Dictionary[float, float] = {}
	for tick in track.times.size():
		var time := track.times[tick]
		var authority: Track = null if track.is_authority[tick] else _authority_at(time)
		if authority:
			found[time] = track.transforms[tick].origin.distance_to(authority.pose_at(time).origin)
	for time in track.reports:
		if track.tick_at(time) >= 0 and not track.is_authority_at(time) and not _authority_at(time):
			found[time] = track.pose_at(time).origin.distance_to(track.reports[time])
	found.sort()
	var gap := Series.new(layer)
	for time in found:
		gap.add(time, found[time])
	return gap


func _authority_at(time: float) -> Track:
	for track in _recorded:
		if track.is_authority_at(time):
			return track
	return null
