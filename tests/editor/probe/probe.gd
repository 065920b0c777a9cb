@tool
extends EditorPlugin
## Runs the cases that are named after "--" once the editor is ready, and then closes the editor.


func _ready() -> void:
	get_tree().node_added.connect(_keep_on_main_thread)
	var files := EditorInterface.get_resource_filesystem()
	await files.filesystem_changed
	while files.is_scanning():
		await get_tree().process_frame
	# The editor restores its layout and opens the main scene after the first scan.
	await get_tree().create_timer(0.5).timeout
	var checks: Array[int] = []
	for path in OS.get_cmdline_user_args():
		var case: Node = load(path).new()
		add_child(case)
		await case.call(&"run")
		checks.append(case.get(&"checks_made"))
		case.queue_free()
	print("[case] finished, checks: ", checks.min())
	var editor := get_tree().root.find_children("*", "EditorNode", false, false)[0]
	editor.notification.call_deferred(NOTIFICATION_WM_CLOSE_REQUEST)


## Godot lays out a help page on a worker thread, and can crash if other text is made meanwhile.
func _keep_on_main_thread(node: Node) -> void:
	if node is RichTextLabel:
		(node as RichTextLabel).threaded = false
