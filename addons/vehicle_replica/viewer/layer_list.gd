@tool
extends Tree
## The key to the colours: each layer, with the chosen vehicle's gap in it and a way to hide it.

const ViewerLayer := preload("layer.gd")
const ViewerReplay := preload("replay.gd")

var _replay: ViewerReplay


func watch(replay: ViewerReplay) -> void:
	_replay = replay
	replay.changed.connect(_on_changed)
	# A tree cannot be rebuilt while it handles a click.
	item_edited.connect(_on_ticked)
	button_clicked.connect(_on_close_clicked)


func _on_changed() -> void:
	clear()
	var root := create_item()
	for layer in _replay.layers:
		var item := create_item(root)
		item.set_cell_mode(0, TreeItem.CELL_MODE_CHECK)
		item.set_editable(0, true)
		item.set_checked(0, layer.shown)
		item.set_text(0, layer.title)
		item.set_icon(0, swatch(layer.colour, get_theme_default_font_size()))
		item.set_metadata(0, layer)
		item.set_tooltip_text(0, "%s\n%s" % [layer.path, layer.recording.get_reason()])
		item.add_button(0, get_theme_icon(&"close", &"TabBar"), -1, false, "Close")
		var detail := create_item(item)
		detail.set_text(0, _summary(layer))
		detail.set_selectable(0, false)


static func swatch(colour: Color, font_size: int) -> Texture2D:
	var side := roundi(font_size * 0.7)
	var image := Image.create_empty(side, side, false, Image.FORMAT_RGB8)
	image.fill(colour)
	return ImageTexture.create_from_image(image)


func _summary(layer: ViewerLayer) -> String:
	var gap := _replay.figures.gap_of(layer)
	if gap:
		return "Gap: mean %.2f m, worst %.2f m" % [gap.mean(), gap.peak()]
	if _replay.vehicle not in layer.tracks:
		return "Has no replica of this vehicle"
	var is_replica := layer.tracks[_replay.vehicle].is_ever_replica()
	return "Gap: unknown" if is_replica else "Simulates this vehicle"


func _on_ticked() -> void:
	_replay.set_shown.call_deferred(get_edited().get_metadata(0), get_edited().is_checked(0))


func _on_close_clicked(item: TreeItem, _column: int, _id: int, _mouse_button: int) -> void:
	_replay.close.call_deferred(item.get_metadata(0))
