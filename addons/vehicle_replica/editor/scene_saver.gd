@tool
extends RefCounted
## Offers to save the open scene, for a tool that reads it from its file.

## The version of an undo history in which nothing has been done.
const UNTOUCHED := 1

## The versions of the scenes' undo histories when they were last saved, by the ids of their roots.
var _saved: Dictionary[int, int] = {}


## Connect it to [signal EditorPlugin.scene_saved].
func note_saved(path: String) -> void:
	var root := EditorInterface.get_edited_scene_root()
	if root and root.scene_file_path == path:
		_saved[root.get_instance_id()] = _version(root)


## Calls [param then] with the path of [param root]'s scene, once that is saved as it stands.
func with_saved(root: Node, reason: String, then: Callable) -> void:
	var is_open := root == EditorInterface.get_edited_scene_root()
	var saved: int = _saved.get(root.get_instance_id(), UNTOUCHED)
	var is_changed := is_open and _version(root) != saved
	if root.scene_file_path and not is_changed:
		then.call(root.scene_file_path)
		return
	var dialog := ConfirmationDialog.new()
	dialog.title = "Save the Scene?"
	dialog.dialog_text = reason
	dialog.ok_button_text = "Save"
	dialog.confirmed.connect(_save.bind(root.scene_file_path, then), CONNECT_DEFERRED)
	dialog.confirmed.connect(dialog.queue_free)
	dialog.canceled.connect(dialog.queue_free)
	EditorInterface.popup_dialog_centered(dialog)


func _save(path: String, then: Callable) -> void:
	if path:
		EditorInterface.save_scene_as(path, false)
		then.call(path)
		return
	var dialog := EditorFileDialog.new()
	dialog.file_mode = EditorFileDialog.FILE_MODE_SAVE_FILE
	dialog.add_filter("*.tscn")
	dialog.current_file = EditorInterface.get_edited_scene_root().name.to_snake_case() + ".tscn"
	dialog.file_selected.connect(_save.bind(then), CONNECT_DEFERRED)
	dialog.file_selected.connect(dialog.queue_free.unbind(1))
	dialog.canceled.connect(dialog.queue_free)
	EditorInterface.get_base_control().add_child(dialog)
	dialog.popup_file_dialog()


static func _version(root: Node) -> int:
	var histories := EditorInterface.get_editor_undo_redo()
	return histories.get_history_undo_redo(histories.get_object_history_id(root)).get_version()
