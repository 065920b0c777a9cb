@tool
extends "editor_case.gd"
## Reads the F1 page of each class of the extension.

const NO_TEXT := "There is currently no description"
## Registered as internal, so the editor has no page for them and offers them nowhere.
const HIDDEN: Array[String] = ["ReplicaGreeter", "SimulatedPeer", "VehicleReplicaPlugin"]


func run() -> void:
	var classes := Array(ClassDB.get_class_list()).filter(_is_ours)
	check("VehicleNetwork" in classes and "WheelState" in classes, "it finds only %s" % [classes])
	for type: String in classes:
		EditorInterface.get_script_editor().goto_help("class_name:" + type)
		await until(func() -> bool: return not _page(type).is_empty(), "no page for " + type)
		var lines := _page(type).split("\n", false)
		for index in lines.size():
			if NO_TEXT in lines[index]:
				check(false, "%s needs a doc comment at: %s" % [type, lines[index - 1]])
		for member in _members(type):
			check(member in _page(type), "the page of %s leaves out %s" % [type, member])
	# A search in the help logs an error for such a class. An editor with no window leaves scripts
	# out of it.
	for entry in ProjectSettings.get_global_class_list():
		check(entry.base != &"", "Godot finds no base class for " + entry["class"])


func _is_ours(type: String) -> bool:
	var apis := [ClassDB.API_EXTENSION, ClassDB.API_EDITOR_EXTENSION]
	return ClassDB.class_get_api_type(type) in apis and type not in HIDDEN


func _members(type: String) -> PackedStringArray:
	var names := ClassDB.class_get_integer_constant_list(type, true)
	for entry in ClassDB.class_get_property_list(type, true):
		if entry.type != TYPE_NIL:
			names.append(entry.name)
	for entry in (
		ClassDB.class_get_signal_list(type, true) + ClassDB.class_get_method_list(type, true)
	):
		if not entry.name.begins_with("_"):
			names.append(entry.name)
	return names


func _page(type: String) -> String:
	for help in EditorInterface.get_script_editor().find_children(type, "EditorHelp", true, false):
		var label: RichTextLabel = help.find_children("*", "RichTextLabel", false, false)[0]
		check(not label.threaded, "the probe has left a page on a thread of its own")
		return label.get_parsed_text()
	return ""
