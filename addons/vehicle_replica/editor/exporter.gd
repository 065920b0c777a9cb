@tool
extends EditorExportPlugin
## Fails an export for a platform that the addon has no library for. Godot would only warn, and
## make a game that lacks the addon's classes.

const EXTENSION := "res://addons/vehicle_replica/vehicle_replica.gdextension"
const MESSAGE := (
	"There is no library for %s, so the game would lack VehicleReplica and the other classes. "
	+ "Export for one of these: %s. Or leave addons/vehicle_replica/* out of this preset."
)

var _target := ""
var _has_failed := false


func _get_name() -> String:
	# Plugins are asked in the order of their names, and Godot's own skips the extension's file.
	return "Check of Vehicle Replica"


func _export_begin(
	_features: PackedStringArray, _is_debug: bool, path: String, _flags: int
) -> void:
	_target = path
	_has_failed = false


func _export_file(path: String, _type: String, features: PackedStringArray) -> void:
	if path != EXTENSION:
		return
	var platforms := _platforms()
	for platform in platforms:
		if Array(platform.split(".")).all(func(tag: String) -> bool: return tag in features):
			return
	_has_failed = true
	var platform := get_export_platform()
	var architecture: Variant = get_export_preset().get("binary_format/architecture")
	var wanted := platform.get_os_name() + (" on %s" % architecture if architecture else "")
	var text := MESSAGE % [wanted, ", ".join(platforms)]
	platform.add_message(EditorExportPlatform.EXPORT_MESSAGE_ERROR, "Vehicle Replica", text)
	# A message alone leaves the exit code at 0. A library that cannot be copied does not.
	add_shared_object(
		EXTENSION.get_base_dir().path_join("bin/no_library_for_this_platform"), [], ""
	)


func _export_end() -> void:
	for path: String in [_target, _target.get_basename() + ".pck"]:
		if _has_failed and FileAccess.file_exists(path):
			DirAccess.remove_absolute(path)


## The keys of the games' libraries that are installed, such as "linux.x86_64".
static func _platforms() -> PackedStringArray:
	var file := ConfigFile.new()
	file.load(EXTENSION)
	var installed := PackedStringArray()
	for key in file.get_section_keys("libraries"):
		var library := EXTENSION.get_base_dir().path_join(file.get_value("libraries", key))
		if not key.ends_with(".editor") and FileAccess.file_exists(library):
			installed.append(key)
	return installed
