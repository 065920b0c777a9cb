@tool
extends PanelContainer
## The replay viewer. Run as a scene, it opens the files that follow "--" on the command line.

const ViewerEventList := preload("event_list.gd")
const ViewerLayer := preload("layer.gd")
const ViewerPlots := preload("plots.gd")
const ViewerReplay := preload("replay.gd")
const ViewerToolbar := preload("toolbar.gd")
const ViewerTransport := preload("transport.gd")

const TITLE := "Vehicle Replay Viewer"
const MOST_NOTICES := 5

var replay := ViewerReplay.new()

var _notices := PackedStringArray()

@onready var toolbar: ViewerToolbar = %Toolbar


func _ready() -> void:
	if is_part_of_edited_scene():
		return
	for part: Node in [toolbar, %World, %Plots, %Transport, %Layers, %Events]:
		part.call(&"watch", replay)
	var transport: ViewerTransport = %Transport
	(%Plots as ViewerPlots).scrubbed.connect(transport.scrub)
	(%Events as ViewerEventList).scrubbed.connect(transport.scrub)
	(%ProfileWatch as Timer).timeout.connect(replay.follow_profile)
	(%Dismiss as Button).pressed.connect(_clear_notices)
	(%Side as Control).custom_minimum_size.x = 21.0 * get_theme_default_font_size()
	toolbar.files_chosen.connect(open)
	toolbar.export_chosen.connect(export_csv)
	replay.complained.connect(_notify)
	replay.changed.connect(_on_changed)
	get_window().files_dropped.connect(open)
	replay.changed.emit()
	if get_tree().current_scene == self:
		_run_as_scene()


## Opens recordings, and takes a resource file as the profile to run them again with.
func open(paths: PackedStringArray) -> void:
	_clear_notices()
	replay.open(paths)


func export_csv(layer: ViewerLayer, path: String) -> void:
	_clear_notices()
	if layer.recording.save_csv(path) == OK:
		_notify('%s is exported to "%s".' % [layer.title, path])
	else:
		_notify('"%s" cannot be written. Choose a file in a folder that can be.' % path)


func _run_as_scene() -> void:
	# The project's own display settings are for its game.
	get_window().content_scale_mode = Window.CONTENT_SCALE_MODE_DISABLED
	get_window().title = TITLE
	var paths := PackedStringArray()
	for argument in OS.get_cmdline_user_args():
		# Godot has moved to the project's folder by now.
		var from_shell := OS.get_environment("PWD").path_join(argument)
		var is_from_shell := argument.is_relative_path() and FileAccess.file_exists(from_shell)
		paths.append(from_shell if is_from_shell else argument)
	open(paths)
	for notice in _notices:
		printerr(notice)


func _on_changed() -> void:
	(%Hint as Control).visible = replay.layers.is_empty()


func _notify(message: String) -> void:
	_notices.append(message)
	var shown := _notices.slice(0, MOST_NOTICES)
	if _notices.size() > MOST_NOTICES:
		shown.append("And %d more." % (_notices.size() - MOST_NOTICES))
	(%Notice as Label).text = "\n".join(shown)
	(%NoticeBar as Control).show()


func _clear_notices() -> void:
	_notices.clear()
	(%Notice as Label).text = ""
	(%NoticeBar as Control).hide()
