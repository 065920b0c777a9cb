@tool
extends HBoxContainer
## A path to type or to browse for.

@export var placeholder := ""
@export var filters := PackedStringArray()
@export var file_mode := FileDialog.FILE_MODE_OPEN_FILE
@export var access := FileDialog.ACCESS_RESOURCES

## Several paths are separated by semicolons.
var text: String:
	get:
		return _edit.text.strip_edges()
	set(value):
		_edit.text = value

var _edit := LineEdit.new()
var _browse := Button.new()


func _init() -> void:
	_edit.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	_browse.text = "Browse…"
	_browse.pressed.connect(_on_browse_pressed)
	add_child(_edit)
	add_child(_browse)


func _ready() -> void:
	_edit.placeholder_text = placeholder
	_edit.tooltip_text = tooltip_text


func _on_browse_pressed() -> void:
	var dialog := FileDialog.new()
	dialog.access = access
	dialog.file_mode = file_mode
	dialog.filters = filters
	dialog.file_selected.connect(func(path: String) -> void: text = path)
	dialog.files_selected.connect(func(paths: PackedStringArray) -> void: text = "; ".join(paths))
	add_child(dialog)
	dialog.popup_centered_ratio(0.6)
	dialog.visibility_changed.connect(dialog.queue_free)
