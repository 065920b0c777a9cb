@tool
extends ItemList
## What happened, on every peer that is shown. A click goes to that vehicle and moment.

signal scrubbed(time: float)

const ViewerLayer := preload("layer.gd")
const ViewerLayerList := preload("layer_list.gd")
const ViewerReplay := preload("replay.gd")

var _replay: ViewerReplay
var _events: Array[Dictionary] = []


func watch(replay: ViewerReplay) -> void:
	_replay = replay
	replay.changed.connect(_on_changed)
	item_selected.connect(_on_selected)


## A vehicle's id without the name of its [VehicleReplica], if the id is that node's path.
static func short_name(vehicle: String) -> String:
	var is_path := "/" in vehicle and "replica" in vehicle.get_file().to_lower()
	return vehicle.get_base_dir().get_file() if is_path else vehicle


func _on_changed() -> void:
	var events := _replay.events()
	if events == _events:
		return
	_events = events
	clear()
	var swatches: Dictionary[ViewerLayer, Texture2D] = {}
	for layer in _replay.layers:
		swatches[layer] = ViewerLayerList.swatch(layer.colour, get_theme_default_font_size())
	# A peer's id has up to ten digits, which would leave no room for what has happened.
	var long_ids := RegEx.create_from_string(r"\d{4,}(\d{3})\b(?!\.)")
	for event in events:
		var text := "%.2f s  %s: %s" % [event.time, short_name(event.vehicle), event.text]
		var index := add_item(long_ids.sub(text, "…$1", true), swatches[event.layer])
		set_item_tooltip(index, "%s, on %s\n%s" % [event.vehicle, event.layer.title, event.text])


func _on_selected(index: int) -> void:
	var event := _events[index]
	if event.vehicle != _replay.vehicle and event.vehicle in _replay.vehicles():
		_replay.select(event.vehicle)
	scrubbed.emit(event.time)
