@tool
extends EditorExportPlugin
## Gives each exported game the addon's library and none of its tools, or fails the export. Godot
## alone may leave the library out with no more than a warning.

const FOLDER := "res://addons/vehicle_replica/"
const EXTENSION := FOLDER + "vehicle_replica.gdextension"
## A game gets one of these only if a script or a scene of its own names it.
const TOOL_FOLDERS: Array[String] = ["editor", "icons", "test_kit", "tuner", "viewer"]
const PROCESSORS: Array[String] = [
	"arm32", "arm64", "loongarch64", "ppc64", "rv64", "wasm32", "x86_32", "x86_64"
]
const NO_LIBRARY := (
	"There is no library for %s on %s, so the game would lack VehicleReplica and the other classes. "
	+ "Export for one of these: %s. Or exclude addons/vehicle_replica/* from this preset."
)
const NOT_SELECTED := (
	"The game would lack the addon. Under Resources, add *.gdextension to the filters to export "
	+ "non-resource files."
)

var _target := ""
var _has_failed := false
## Whether the addon was put into an export of selected files that had left it out.
var _has_added := false
var _unused_tools: Array[String] = []


func _get_name() -> String:
	# Plugins are asked in the order of their names, and this must come before Godot's
	# "GDExtension".
	return "Addon Vehicle Replica"


func _supports_platform(_platform: EditorExportPlatform) -> bool:
	return true


func _get_export_options_overrides(platform: EditorExportPlatform) -> Dictionary:
	if (
		platform.get_os_name() != "Web"
		or _is_in(get_export_preset().get_exclude_filter(), EXTENSION)
	):
		return {}
	return {"variant/extensions_support": true}


func _export_begin(features: PackedStringArray, _is_debug: bool, path: String, _flags: int) -> void:
	_target = path
	_has_failed = false
	_unused_tools = TOOL_FOLDERS.duplicate()
	_keep_named_tools(EditorInterface.get_resource_filesystem().get_filesystem())
	_has_added = _is_overlooked(get_export_preset())
	if not _has_added:
		return
	var libraries := _require_libraries(features)
	for key in libraries:
		add_shared_object(libraries[key], key.split("."), "")
	add_file(EXTENSION, FileAccess.get_file_as_bytes(EXTENSION), false)
	var is_hidden: bool = ProjectSettings.get_setting(
		"application/config/use_hidden_project_data_directory"
	)
	var list := "res://%s/extension_list.cfg" % (".godot" if is_hidden else "godot")
	add_file(list, (EXTENSION + "\n").to_utf8_buffer(), false)


func _export_file(path: String, type: String, features: PackedStringArray) -> void:
	if path == EXTENSION:
		_require_libraries(features)
	elif type == "GDExtension" and _has_added:
		# Godot will write a list of extensions that has only this other one.
		_fail(NOT_SELECTED)
	elif path.begins_with(FOLDER) and path.trim_prefix(FOLDER).get_slice("/", 0) in _unused_tools:
		skip()


func _export_end() -> void:
	if not _has_failed:
		return
	for path: String in [_target, _target.get_basename() + ".pck"]:
		if FileAccess.file_exists(path):
			DirAccess.remove_absolute(path)
	for argument in OS.get_cmdline_args():
		if argument.begins_with("--export-"):
			# The editor is about to quit, and after a pack it would say that all went well.
			(Engine.get_main_loop() as SceneTree).quit.call_deferred(1)


func _keep_named_tools(folder: EditorFileSystemDirectory) -> void:
	if folder.get_path() == FOLDER:
		return
	for index in folder.get_file_count():
		if folder.get_file(index).get_extension() in ["cs", "gd", "tscn"]:
			var text := FileAccess.get_file_as_string(folder.get_file_path(index))
			for tools: String in _unused_tools.duplicate():
				if text.contains("vehicle_replica/%s/" % tools):
					_unused_tools.erase(tools)
	for index in folder.get_subdir_count():
		_keep_named_tools(folder.get_subdir(index))


## The paths of the libraries for a game with these [param features], by their keys. Android's games
## may be for several processors.
func _require_libraries(features: PackedStringArray) -> Dictionary[String, String]:
	var all := _libraries()
	var installed := all.keys().filter(
		func(key: String) -> bool: return FileAccess.file_exists(all[key])
	)
	var found: Dictionary[String, String] = {}
	for processor: String in PROCESSORS.filter(func(it: String) -> bool: return it in features):
		var key := _best_key(all.keys(), features, processor)
		if key in installed:
			found[key] = all[key]
		else:
			_fail(
				NO_LIBRARY % [get_export_platform().get_os_name(), processor, ", ".join(installed)]
			)
	return found


func _fail(message: String) -> void:
	_has_failed = true
	var error := EditorExportPlatform.EXPORT_MESSAGE_ERROR
	get_export_platform().add_message(error, "Vehicle Replica", message)
	# A message alone does not stop an export. A library that cannot be copied does.
	add_shared_object(FOLDER + "bin/the_export_has_failed", [], "")


## As Godot chooses: the key with the most tags, all of which the game has.
static func _best_key(keys: Array, features: PackedStringArray, processor: String) -> String:
	var has := func(tag: String) -> bool:
		return tag == processor or (tag in features and tag not in PROCESSORS)
	var best := ""
	for key: String in keys:
		if Array(key.split(".")).all(has) and (not best or key.count(".") > best.count(".")):
			best = key
	return best


## The paths of the games' libraries, by keys such as "linux.x86_64".
static func _libraries() -> Dictionary[String, String]:
	var file := ConfigFile.new()
	file.load(EXTENSION)
	var paths: Dictionary[String, String] = {}
	for key in file.get_section_keys("libraries"):
		if not key.ends_with(".editor"):
			paths[key] = FOLDER.path_join(file.get_value("libraries", key))
	return paths


## Whether [param preset] exports only selected files, and says nothing of the extension. No scene
## depends on that as on a file.
static func _is_overlooked(preset: EditorExportPreset) -> bool:
	var filters := preset.get_include_filter() + "," + preset.get_exclude_filter()
	if _is_in(filters, EXTENSION):
		return false
	match preset.get_export_filter():
		EditorExportPreset.EXPORT_SELECTED_SCENES:
			return true
		EditorExportPreset.EXPORT_SELECTED_RESOURCES:
			return not preset.has_export_file(EXTENSION)
	return false


## Whether one of a preset's comma-separated [param filters] matches [param path].
static func _is_in(filters: String, path: String) -> bool:
	for filter in filters.split(",", false):
		var pattern := filter.strip_edges()
		if path.matchn(pattern) or path.trim_prefix("res://").matchn(pattern):
			return true
	return false
