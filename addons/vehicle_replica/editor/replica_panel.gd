@tool
extends VBoxContainer
## The menu and the buttons that set a [VehicleReplica] up. All that they do can be undone.

signal tune_pressed

const ReplicaOffers := preload("offers.gd")
const ReplicaPropertyPicker := preload("property_picker.gd")

const PRESETS := "res://addons/vehicle_replica/presets"
const PICKER_SIZE := Vector2(720, 520)

var _replica: VehicleReplica


func _init(replica: VehicleReplica) -> void:
	_replica = replica
	var tune := _button(
		"Tune…", "Search for the profile that suits this vehicle.", tune_pressed.emit
	)
	_add_row([_preset_menu(), tune])
	var body := ReplicaOffers.body_of(replica)
	if not body:
		return
	var control := _button(
		"Add Control…", "Pick one of the driver's inputs.", _pick.bind(&"controls")
	)
	var hint := "Pick a value that replicas should show, such as a gear, lights or a turret."
	_add_row([control, _button("Add Synced Property…", hint, _pick.bind(&"synced_properties"))])
	if not _missing_built_in().is_empty():
		hint = "List them in controls, with ranges that suit the body's mass. Server mode needs that."
		var add := func() -> void: _append(&"controls", _missing_built_in())
		_add_row([_button("Add Steering, Engine Force and Brake", hint, add)])


func _missing_built_in() -> Array[SyncedProperty]:
	return ReplicaOffers.unlisted(ReplicaOffers.built_in(ReplicaOffers.body_of(_replica)), _replica)


func _preset_menu() -> MenuButton:
	var menu := MenuButton.new()
	menu.text = "Preset"
	menu.tooltip_text = "Give it a copy of one of the addon's profiles, which you can then edit."
	menu.flat = false
	menu.icon = EditorInterface.get_editor_theme().get_icon(&"GuiDropdown", &"EditorIcons")
	menu.icon_alignment = HORIZONTAL_ALIGNMENT_RIGHT
	var files := DirAccess.get_files_at(PRESETS)
	for file in files:
		menu.get_popup().add_item(file.get_basename().capitalize())
	var choose := func(index: int) -> void:
		_change("Choose Preset", &"profile", load(PRESETS.path_join(files[index])).duplicate())
	menu.get_popup().index_pressed.connect(choose)
	return menu


func _pick(list: StringName) -> void:
	var picker := ReplicaPropertyPicker.new(_replica, list == &"controls")
	picker.picked.connect(func(property: SyncedProperty) -> void: _append(list, [property]))
	EditorInterface.popup_dialog_centered(picker, PICKER_SIZE * EditorInterface.get_editor_scale())


func _append(list: StringName, added: Array[SyncedProperty]) -> void:
	for property in added:
		property.resource_name = property.path
	_change("Add to " + list.capitalize(), list, _replica.get(list) + added)


func _change(action: String, property: StringName, value: Variant) -> void:
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action(action, UndoRedo.MERGE_DISABLE, _replica)
	history.add_do_property(_replica, property, value)
	history.add_undo_property(_replica, property, _replica.get(property))
	history.add_do_method(_replica, &"notify_property_list_changed")
	history.add_undo_method(_replica, &"notify_property_list_changed")
	history.commit_action()


func _add_row(buttons: Array[Button]) -> void:
	var row := HFlowContainer.new()
	for button in buttons:
		button.size_flags_horizontal = SIZE_EXPAND_FILL
		button.theme_type_variation = &"InspectorActionButton"
		row.add_child(button)
	add_child(row)


static func _button(text: String, hint: String, action: Callable) -> Button:
	var button := Button.new()
	button.text = text
	button.tooltip_text = hint
	button.pressed.connect(action)
	return button
