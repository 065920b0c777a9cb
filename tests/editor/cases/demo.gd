@tool
extends "editor_case.gd"
## Opens every scene of the demo, and uses the viewer from the Tools menu.

const VIEWER := "res://addons/vehicle_replica/viewer/viewer.tscn"


func run() -> void:
	for path in _scenes_in("res://demo") + [VIEWER]:
		await open_scene(path)
	_choose_from_menu("Vehicle Replay Viewer…")
	var viewer := find_instance(VIEWER)
	check(viewer != null and viewer.get_window().visible, "the viewer does not show")

	viewer.open(["res://cases/version-1.vrec", "res://addons/vehicle_replica/presets/classic.tres"])
	check_equal(viewer.get_node("%Notice").text, "", "notice")
	check_equal(viewer.replay.layers.size(), 2, "layers, with the rerun")
	var shown: Array = viewer.get_node("%World").cars.filter(func(car): return car.visible)
	var camera: Camera3D = viewer.get_node("%World").camera
	check(
		shown.any(func(car): return camera.is_position_in_frustum(car.position)), "no car in view"
	)
	var first_time: float = viewer.replay.time
	viewer.get_node("%Transport/Play").button_pressed = true
	await until(func() -> bool: return viewer.replay.time > first_time, "it does not play")

	var size := viewer.get_window().size
	viewer.open(["res://cases/version-1.csv"])
	await get_tree().create_timer(0.1).timeout
	check("no vehicle recording" in viewer.get_node("%Notice").text, "a table opens")
	check_equal(viewer.get_window().size, size, "the window's size with a notice")


func _scenes_in(folder: String) -> Array[String]:
	var scenes: Array[String] = []
	for file in DirAccess.get_files_at(folder):
		if file.ends_with(".tscn"):
			scenes.append(folder.path_join(file))
	for inner in DirAccess.get_directories_at(folder):
		scenes.append_array(_scenes_in(folder.path_join(inner)))
	return scenes


func _choose_from_menu(text: String) -> void:
	for menu: PopupMenu in get_tree().root.find_children("*", "PopupMenu", true, false):
		for index in menu.item_count:
			if menu.get_item_text(index) == text:
				menu.index_pressed.emit(index)
				return
