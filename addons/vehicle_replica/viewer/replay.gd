@tool
extends RefCounted
## The open recordings on their shared clock, and what is being looked at in them.

## The layers or the chosen vehicle have changed.
signal changed
## The time has changed.
signal moved
## Something is wrong with a file. The message gives the cause and the fix.
signal complained(message: String)

const ViewerFigures := preload("figures.gd")
const ViewerLayer := preload("layer.gd")
const ViewerTrack := preload("track.gd")

const COLOURS: Array[Color] = [
	Color("56b4f5"),
	Color("ffa53d"),
	Color("5fdc9a"),
	Color("f58ad8"),
	Color("f0e660"),
	Color("a99bff"),
	Color("5fe0e0"),
	Color("d8d8d8"),
]

## The recordings in the order of opening, and then their reruns.
var layers: Array[ViewerLayer] = []
var vehicle := ""
var figures := ViewerFigures.new([], "")
var start := 0.0
var end := 0.0
var time := 0.0
## What the recordings are run again with, or null.
var profile: ReplicaProfile

var _opened: Array[ViewerLayer] = []
var _reruns: Array[ViewerLayer] = []
var _profile_values: Array = []


## Opens recordings, and takes a resource file as the profile to run them again with.
func open(paths: PackedStringArray) -> void:
	var was_empty := layers.is_empty()
	for path in paths:
		if path.get_extension().to_lower() in ["tres", "res"]:
			_load_profile(path)
		else:
			_load_recording(path)
	rerun(profile)
	if was_empty:
		seek(_first_time_of(vehicle))


## Closes a recording, or for a rerun all of them.
func close(layer: ViewerLayer) -> void:
	_opened.erase(layer)
	rerun(null if layer.is_rerun() else profile)


## Lays over each recording what [param with_profile] makes of it. Null takes that away.
func rerun(with_profile: ReplicaProfile) -> void:
	profile = with_profile
	_profile_values = _values_of(profile)
	var hidden: Array[String] = []
	for layer in _reruns:
		if not layer.shown:
			hidden.append(layer.path)
	_reruns.clear()
	if profile:
		for layer in _opened:
			var again: ViewerLayer = layer.rerun(profile, _profile_name())
			again.shown = layer.path not in hidden
			if not again.tracks.is_empty():
				_reruns.append(again)
	_arrange()


## Runs the recordings again if the profile has been edited.
func follow_profile() -> void:
	if _values_of(profile).hash() != _profile_values.hash():
		rerun(profile)


func select(id: String) -> void:
	vehicle = id
	figures = ViewerFigures.new(layers, vehicle)
	changed.emit()


func set_shown(layer: ViewerLayer, shown: bool) -> void:
	layer.shown = shown
	changed.emit()


func seek(to: float) -> void:
	time = clampf(to, start, end)
	moved.emit()


## Goes one tick in [param direction], 1 or -1. Peers' ticks do not coincide, so those of the first
## recording count for as long as it lasts.
func step(direction: int) -> void:
	var nearest := INF
	for layer in _opened:
		nearest = minf(nearest, absf(layer.next_time(time, direction) - time))
		if nearest <= ViewerTrack.LONGEST_TICK:
			break
	if is_finite(nearest):
		seek(time + nearest * direction)


func vehicles() -> PackedStringArray:
	var ids: Dictionary[String, bool] = {}
	for layer in _opened:
		for id in layer.tracks:
			ids[id] = true
	return ids.keys()


## The events of the layers that are shown, in order, each with its [code]layer[/code].
func events() -> Array[Dictionary]:
	var all: Array[Dictionary] = []
	for layer in layers:
		if layer.shown:
			for event in layer.events:
				all.append(event.merged({"layer": layer}))
	all.sort_custom(func(one: Dictionary, two: Dictionary) -> bool: return one.time < two.time)
	return all


func _load_recording(path: String) -> void:
	var layer := ViewerLayer.new(VehicleRecording.open(path), path)
	var problem := layer.recording.get_problem()
	if problem:
		complained.emit(problem)
	elif layer.tracks.is_empty():
		complained.emit('"%s" has no vehicle in it. Save a recording while some are there.' % path)
	if layer.tracks.is_empty():
		return
	for index in _opened.size():
		if _is_same_file(_opened[index].path, path):
			_opened[index] = layer
			return
	var overlaps := func(other: ViewerLayer) -> bool: return other.overlaps(layer.recording)
	if not _opened.is_empty() and not _opened.any(overlaps):
		complained.emit(
			(
				'"%s" shares no moment with the other recordings. ' % path
				+ "To compare peers, save on each at the same time."
			)
		)
	_opened.append(layer)


func _load_profile(path: String) -> void:
	if not ResourceLoader.exists(path):
		complained.emit('"%s" does not exist. Check the path.' % path)
		return
	var loaded := load(path) as ReplicaProfile
	if loaded:
		profile = loaded
	else:
		complained.emit('"%s" is no ReplicaProfile. Choose a file that holds one.' % path)


func _profile_name() -> String:
	var file := profile.resource_path.get_file().get_basename()
	return file if file else "a profile"


func _arrange() -> void:
	layers = _opened + _reruns
	start = INF if layers else 0.0
	end = -start
	var titles: Dictionary[String, int] = {}
	for index in layers.size():
		var layer := layers[index]
		var title := "Peer %d" % layer.recording.get_peer()
		title += " with " + layer.profile_name if layer.is_rerun() else ""
		titles[title] = titles.get(title, 0) + 1
		layer.title = title if titles[title] == 1 else "%s (%d)" % [title, titles[title]]
		layer.colour = COLOURS[index % COLOURS.size()]
		start = minf(start, layer.recording.get_start_time())
		end = maxf(end, layer.recording.get_end_time())
	time = clampf(time, start, end)
	select(vehicle if vehicle in vehicles() else _first_replica())


## When a vehicle is first in any recording. Those often begin before it has spawned.
func _first_time_of(id: String) -> float:
	var first := end
	for layer in _opened:
		if id in layer.tracks:
			first = minf(first, layer.tracks[id].times[0])
	return first


## A replica has more to show than a vehicle that was only simulated.
func _first_replica() -> String:
	for layer in _opened:
		for id in layer.tracks:
			if layer.tracks[id].is_ever_replica():
				return id
	return vehicles()[0] if _opened else ""


static func _is_same_file(one: String, two: String) -> bool:
	return ProjectSettings.globalize_path(one) == ProjectSettings.globalize_path(two)


static func _values_of(resource: Resource) -> Array:
	var values := []
	for property: Dictionary in resource.get_property_list() if resource else []:
		if property.usage & PROPERTY_USAGE_STORAGE:
			values.append(resource.get(property.name))
	return values
