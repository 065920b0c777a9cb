@tool
extends EditorInspectorPlugin
## The buttons at the top of the inspector of a [VehicleReplica] and of a [VehicleNetwork].

signal tune_pressed(replica: VehicleReplica)
signal recordings_pressed(network: VehicleNetwork)

const ReplicaPanel := preload("replica_panel.gd")


func _can_handle(object: Object) -> bool:
	return object is VehicleReplica or object is VehicleNetwork


func _parse_category(object: Object, category: String) -> void:
	if category == "VehicleReplica":
		var panel := ReplicaPanel.new(object)
		panel.tune_pressed.connect(tune_pressed.emit.bind(object))
		add_custom_control(panel)
	elif category == "VehicleNetwork":
		var button := Button.new()
		button.text = "Replay Viewer…"
		button.tooltip_text = "Play back what the flight recorder has saved."
		button.theme_type_variation = &"InspectorActionButton"
		button.pressed.connect(recordings_pressed.emit.bind(object))
		add_custom_control(button)
