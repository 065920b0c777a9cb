@tool
extends "editor_case.gd"
## Sets a car up with the inspector's buttons, and looks at a gate's gizmo.

const TUNER := "res://addons/vehicle_replica/tuner/tuner_dialog.tscn"
const CAR := """extends VehicleBody3D
@export_range(0.0, 250.0, 0.5) var boost := 0.0
var horn := false
var driver_name := ""
"""


func run() -> void:
	FileAccess.open("res://set_up_car.gd", FileAccess.WRITE).store_string(CAR)
	var made := VehicleBody3D.new()
	made.mass = 1000.0
	made.set_script(load("res://set_up_car.gd"))
	write_scene(made, "res://set_up_car.tscn")
	var car := await open_scene("res://set_up_car.tscn")
	var replica := _add(car, VehicleReplica.new(), "VehicleReplica") as VehicleReplica
	_add(car, Node3D.new(), "Turret")
	await _list_values(replica)
	await _choose_preset(replica)
	await _tune_unsaved(replica)
	var gate := _add(car, ReplicaGate.new(), "Gate") as ReplicaGate
	var is_own := func(gizmo) -> bool: return gizmo.get_plugin().get_script() != null
	await until(func() -> bool: return gate.get_gizmos().any(is_own), "the gate has no gizmo")
	gate.free()
	EditorInterface.save_scene_as(car.scene_file_path, false)


func _list_values(replica: VehicleReplica) -> void:
	await press(replica, "Add Steering, Engine Force and Brake")
	await _pick(replica, "Add Control…", "", "boost")
	await _pick(replica, "Add Control…", "", "horn")
	await _pick(replica, "Add Synced Property…", "", "driver_name")
	await _pick(replica, "Add Synced Property…", "Turret", "rotation")
	var ranges := replica.controls.map(func(it): return [it.path, it.min_value, it.max_value])
	var three := [["steering", -1.0, 1.0], ["engine_force", -8000.0, 8000.0], ["brake", 0.0, 125.0]]
	check_equal(ranges, three + [["boost", 0.0, 250.0], ["horn", 0.0, 1.0]], "controls")
	var synced := replica.synced_properties.map(func(it): return [it.path, it.reliable])
	check_equal(synced, [["driver_name", true], ["Turret:rotation", false]], "synced properties")
	var histories := EditorInterface.get_editor_undo_redo()
	histories.get_history_undo_redo(histories.get_object_history_id(replica)).undo()
	check_equal(replica.synced_properties.size(), 1, "synced properties after an undo")


func _choose_preset(replica: VehicleReplica) -> void:
	await ticks(2)
	for menu in EditorInterface.get_inspector().find_children("*", "MenuButton", true, false):
		for index in menu.item_count:
			if menu.text == "Preset" and menu.get_popup().get_item_text(index) == "Boat":
				menu.get_popup().index_pressed.emit(index)
	check(replica.profile != null and replica.profile.can_fly, "it has not got the boat's profile")
	check_equal(replica.profile.resource_path, "", "the file of a copy")


func _tune_unsaved(replica: VehicleReplica) -> void:
	await press(replica, "Tune…")
	check_equal(find_instance(TUNER), null, "the tuner, before saving")
	_dialog("Save the Scene?").get_ok_button().pressed.emit()
	await until(func() -> bool: return find_instance(TUNER) != null, "the tuner does not open")
	check("boost" in FileAccess.get_file_as_string("res://set_up_car.tscn"), "it is not saved")
	find_instance(TUNER).hide()
	await press(replica, "Tune…")
	check(find_instance(TUNER).visible, "it asks again for a scene that is saved")
	find_instance(TUNER).hide()


func _pick(replica: VehicleReplica, button: String, node: String, property: String) -> void:
	await ticks(2)
	await press(replica, button)
	var picker := _dialog("Add a " + button.trim_prefix("Add ").trim_suffix("…"))
	var trees := picker.find_children("*", "Tree", true, false)
	for choice in [[trees[0], node], [trees[1], property]]:
		for item in choice[0].get_root().get_children():
			if item.get_text(0) == choice[1]:
				item.select(0)
	picker.get_ok_button().pressed.emit()


func _dialog(title: String) -> AcceptDialog:
	var dialogs := get_tree().root.find_children("*", "AcceptDialog", true, false)
	return dialogs.filter(func(it): return it.title == title and it.visible)[0]


func _add(root: Node, node: Node, node_name: String) -> Node:
	node.name = node_name
	root.add_child(node)
	node.owner = root
	return node
