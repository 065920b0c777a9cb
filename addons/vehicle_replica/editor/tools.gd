@tool
extends Node
## The addon's menu item, inspector buttons, gizmo, exporter and windows. Its parent is the
## extension's [EditorPlugin].

const ReplicaExporter := preload("exporter.gd")
const ReplicaGateGizmo := preload("gate_gizmo.gd")
const ReplicaInspectorButtons := preload("inspector_buttons.gd")
const ReplicaSceneSaver := preload("scene_saver.gd")

const VIEWER := "res://addons/vehicle_replica/viewer/viewer.tscn"
const TUNER := "res://addons/vehicle_replica/tuner/tuner_dialog.tscn"
const VIEWER_TITLE := "Vehicle Replay Viewer"
const VIEWER_SIZE := Vector2(1100, 720)

var _buttons := ReplicaInspectorButtons.new()
var _exporter := ReplicaExporter.new()
var _gizmo := ReplicaGateGizmo.new()
var _saver := ReplicaSceneSaver.new()
## Both are made when first asked for, and keep their state when they are closed.
var _viewer: Control
var _tuner: Node

@onready var _plugin: EditorPlugin = get_parent()


func _ready() -> void:
	_buttons.tune_pressed.connect(_tune)
	_plugin.scene_saved.connect(_saver.note_saved)
	_plugin.add_export_plugin(_exporter)
	_plugin.add_node_3d_gizmo_plugin(_gizmo)
	_buttons.recordings_pressed.connect(_show_viewer)
	_plugin.add_inspector_plugin(_buttons)
	_plugin.add_tool_menu_item(VIEWER_TITLE + "…", _show_viewer)


func _exit_tree() -> void:
	_plugin.remove_export_plugin(_exporter)
	_plugin.remove_node_3d_gizmo_plugin(_gizmo)
	_plugin.remove_inspector_plugin(_buttons)
	_plugin.remove_tool_menu_item(VIEWER_TITLE + "…")
	if _viewer:
		_viewer.get_parent().queue_free()
	if is_instance_valid(_tuner):
		_tuner.queue_free()


func _show_viewer(network: VehicleNetwork = null) -> void:
	if not _viewer:
		_viewer = _instantiate(VIEWER)
		if not _viewer:
			return
		var frame := Window.new()
		frame.title = VIEWER_TITLE
		frame.visible = false
		frame.transient = true
		frame.min_size = VIEWER_SIZE * 0.7 * EditorInterface.get_editor_scale()
		frame.close_requested.connect(frame.hide)
		frame.add_child(_viewer)
		EditorInterface.get_base_control().add_child(frame)
	if network:
		_viewer.get(&"toolbar").folder = network.recording_folder
	var window: Window = _viewer.get_parent()
	if window.visible:
		window.grab_focus()
	else:
		# The editor's theme gives a plain panel no background.
		var background := StyleBoxFlat.new()
		background.bg_color = window.get_theme_color(&"base_color", &"Editor")
		_viewer.add_theme_stylebox_override(&"panel", background)
		window.popup_centered_clamped(VIEWER_SIZE * EditorInterface.get_editor_scale(), 0.9)


func _tune(replica: VehicleReplica) -> void:
	var reason := "The tuner drives the vehicle's saved scene, and this one has changes."
	_saver.with_saved(replica.owner if replica.owner else replica, reason, _show_tuner)


func _show_tuner(path: String) -> void:
	if not is_instance_valid(_tuner):
		_tuner = _instantiate(TUNER)
		if not _tuner:
			return
		EditorInterface.get_base_control().add_child(_tuner)
	_tuner.call(&"open", path)


func _instantiate(path: String) -> Node:
	var scene: PackedScene = load(path) if ResourceLoader.exists(path) else null
	if not scene:
		_tell('"%s" cannot be loaded. Install the whole addon again.' % path)
	return scene.instantiate() if scene else null


func _tell(message: String) -> void:
	var dialog := AcceptDialog.new()
	dialog.title = "Vehicle Replica"
	dialog.dialog_text = message
	dialog.confirmed.connect(dialog.queue_free)
	dialog.canceled.connect(dialog.queue_free)
	EditorInterface.popup_dialog_centered(dialog)
