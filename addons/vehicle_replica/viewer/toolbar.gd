@tool
extends HBoxContainer
## Choosing files, the vehicle and the profile, and exporting.

signal files_chosen(paths: PackedStringArray)
signal export_chosen(layer: ViewerLayer, path: String)

const ViewerLayer := preload("layer.gd")
const ViewerReplay := preload("replay.gd")

const PRESETS := "res://addons/vehicle_replica/presets"

## Where the dialog for recordings starts.
var folder := "user://vehicle_recordings"

var _replay: ViewerReplay

@onready var _vehicle: OptionButton = $Vehicle
@onready var _profile: OptionButton = $Profile
@onready var _export: MenuButton = $Export


func watch(replay: ViewerReplay) -> void:
	_replay = replay
	replay.changed.connect(_on_changed)
	($Open as Button).pressed.connect(_ask_for_recordings)
	_vehicle.item_selected.connect(_on_vehicle_selected)
	_profile.item_selected.connect(_on_profile_selected)
	_export.get_popup().index_pressed.connect(_ask_where_to_export)


func _on_changed() -> void:
	_vehicle.clear()
	for id in _replay.vehicles():
		_vehicle.add_item(id)
	_vehicle.select(_replay.vehicles().find(_replay.vehicle))
	_export.get_popup().clear()
	for layer in _replay.layers:
		_export.get_popup().add_item(layer.title + "…")
	for button: Button in [_vehicle, _profile, _export]:
		button.disabled = _replay.layers.is_empty()
	_list_profiles()


func _list_profiles() -> void:
	var paths: Array[String] = []
	for file in ResourceLoader.list_directory(PRESETS):
		paths.append(PRESETS.path_join(file))
	var current := _replay.profile.resource_path if _replay.profile else ""
	if current and current not in paths:
		paths.append(current)
	_profile.clear()
	_profile.add_item("Nothing")
	for path in paths:
		_profile.add_item(path.get_file().get_basename())
		_profile.set_item_metadata(_profile.item_count - 1, path)
	_profile.add_item("Another profile…")
	_profile.select(paths.find(current) + 1)


func _on_vehicle_selected(index: int) -> void:
	_replay.select(_replay.vehicles()[index])


func _on_profile_selected(index: int) -> void:
	if index == 0:
		_replay.rerun(null)
	elif index < _profile.item_count - 1:
		files_chosen.emit(PackedStringArray([_profile.get_item_metadata(index)]))
	else:
		_list_profiles()
		var dialog := _dialog(FileDialog.FILE_MODE_OPEN_FILE, "*.tres, *.res; Profiles", "res://")
		dialog.file_selected.connect(
			func(path: String) -> void: files_chosen.emit(PackedStringArray([path]))
		)


func _ask_for_recordings() -> void:
	var start := ProjectSettings.globalize_path(folder)
	if not DirAccess.dir_exists_absolute(start):
		start = OS.get_user_data_dir()
	var dialog := _dialog(FileDialog.FILE_MODE_OPEN_FILES, "*.vrec; Vehicle recordings", start)
	dialog.files_selected.connect(_on_recordings_selected)


func _on_recordings_selected(paths: PackedStringArray) -> void:
	folder = paths[0].get_base_dir()
	files_chosen.emit(paths)


func _ask_where_to_export(index: int) -> void:
	var layer := _replay.layers[index]
	var start := ProjectSettings.globalize_path(layer.path.get_base_dir())
	var dialog := _dialog(FileDialog.FILE_MODE_SAVE_FILE, "*.csv; Tables", start)
	dialog.current_file = layer.csv_name()
	dialog.file_selected.connect(func(path: String) -> void: export_chosen.emit(layer, path))


## A dialog that is about to show, and frees itself when it closes.
func _dialog(mode: FileDialog.FileMode, filter: String, start: String) -> FileDialog:
	var dialog := FileDialog.new()
	dialog.file_mode = mode
	dialog.access = (
		FileDialog.ACCESS_RESOURCES if start == "res://" else FileDialog.ACCESS_FILESYSTEM
	)
	dialog.filters = [filter]
	# A list, which shows long names whole. Godot 4.4 has no other mode, nor this property.
	dialog.set(&"display_mode", 1)
	add_child(dialog)
	dialog.current_dir = start
	for closing: Signal in [dialog.canceled, dialog.file_selected, dialog.files_selected]:
		closing.connect(func(_choice: Variant = null) -> void: dialog.queue_free())
	dialog.popup_centered_ratio.call_deferred(0.7)
	return dialog
