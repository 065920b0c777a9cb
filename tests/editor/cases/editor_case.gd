@tool
extends "res://addons/vehicle_replica/test_kit/checks.gd"
## A test that uses the editor through its docks, menus and buttons.

const PATIENCE_MSEC := 15_000


## Waits until [param condition] holds, and fails with [param message] if it never does.
func until(condition: Callable, message: String) -> void:
	await wait_for(condition)
	check(condition.call(), message)


func wait_for(condition: Callable) -> void:
	var limit := Time.get_ticks_msec() + PATIENCE_MSEC
	while not condition.call() and Time.get_ticks_msec() < limit:
		await get_tree().create_timer(0.05).timeout


func open_scene(path: String) -> Node:
	var is_open := func() -> bool:
		# The editor ignores this while it is still changing to the last scene.
		EditorInterface.open_scene_from_path(path)
		var root := EditorInterface.get_edited_scene_root()
		return root != null and root.scene_file_path == path
	await until(is_open, path + " does not open")
	return EditorInterface.get_edited_scene_root()


## Writes a scene that has [param root] alone.
func write_scene(root: Node, path: String) -> void:
	var scene := PackedScene.new()
	root.name = path.get_file().get_basename().to_pascal_case()
	scene.pack(root)
	root.free()
	ResourceSaver.save(scene, path)
	EditorInterface.get_resource_filesystem().update_file(path)


## Shows [param node] in the inspector, and presses the button there that has [param text].
func press(node: Node, text: String) -> void:
	EditorInterface.inspect_object(node)
	var find := func() -> Array[Node]:
		var buttons := EditorInterface.get_inspector().find_children("*", "Button", true, false)
		return buttons.filter(func(button: Button) -> bool: return button.text == text)
	await until(func() -> bool: return find.call().size() == 1, "no button " + text)
	find.call()[0].pressed.emit()


## The node in the editor's own windows that was made from the scene at [param path], or null.
func find_instance(path: String) -> Node:
	for window in EditorInterface.get_base_control().get_children():
		for node: Node in [window] + window.get_children():
			if node.scene_file_path == path:
				return node
	return null


## The Scene dock's rows, by their nodes.
func dock_rows() -> Dictionary[Node, TreeItem]:
	var dock := get_tree().root.find_children("*", "SceneTreeDock", true, false)[0]
	var rows: Dictionary[Node, TreeItem] = {}
	for editor in dock.find_children("*", "SceneTreeEditor", true, false):
		if editor.get_window() != dock.get_window():
			continue
		var item := (editor.find_children("*", "Tree", false, false)[0] as Tree).get_root()
		while item:
			rows[get_node_or_null(item.get_metadata(0))] = item
			item = item.get_next_in_tree()
	return rows


## The warnings that the Scene dock shows on [param row].
func warnings_in(row: TreeItem) -> PackedStringArray:
	var spaces := RegEx.create_from_string("\\s+")
	for button in row.get_button_count(0):
		var text := spaces.sub(row.get_button_tooltip_text(0, button), " ", true)
		if text.begins_with("Node configuration warning"):
			return text.split("•").slice(1)
	return []
