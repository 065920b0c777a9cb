@tool
extends EditorPlugin
## Runs the case that is named after "--" once the editor is ready, and then closes the editor.


func _ready() -> void:
	var files := EditorInterface.get_resource_filesystem()
	await files.filesystem_changed
	while files.is_scanning():
		await get_tree().process_frame
	# The editor restores its layout and opens the main scene after the first scan.
	await get_tree().create_timer(0.5).timeout
	var case: Node = load(OS.get_cmdline_user_args()[0]).new()
	add_child(case)
	await case.call(&"run")
	print("[case] finished, checks: ", case.get(&"checks_made"))
	case.queue_free()
	var editor := get_tree().root.find_children("*", "EditorNode", false, false)[0]
	editor.notification.call_deferred(NOTIFICATION_WM_CLOSE_REQUEST)
