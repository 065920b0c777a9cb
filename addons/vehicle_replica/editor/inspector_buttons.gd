@tool
extends EditorInspectorPlugin
## The buttons at the top of the inspector of a [VehicleReplica] and of a [VehicleNetwork].

signal tune_pressed(replica: VehicleReplica)
signal recordings_pressed(network: VehicleNetwork)


func _can_handle(object: Object) -> bool:
	return object is VehicleReplica or object is VehicleNetwork


func _parse_category(object: Object, category: String) -> void:
	if category == "VehicleReplica":
		var hint := "Search for the profile that suits this vehicle's saved scene."
		_add_button("Tune…", hint, tune_pressed.emit.bind(object))
	elif category == "VehicleNetwork":
		var hint := "Play back what the flight recorder has saved."
		_add_button("Replay Viewer…", hint, recordings_pressed.emit.bind(object))


func _add_button(text: String, hint: String, action: Callable) -> void:
	var button := Button.new()
	button.text = text
	button.tooltip_text = hint
	button.theme_type_variation = &"InspectorActionButton"
	button.pressed.connect(action)
	add_custom_control(button)
