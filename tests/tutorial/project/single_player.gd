extends SceneTree
## Drives the single-player car for three seconds, and prints where it is.


func _initialize():
	change_scene_to_file("res://main.tscn")
	Input.action_press("ui_up")
	await create_timer(3.0).timeout
	var place = current_scene.get_node("Car").position
	print("PLACES ", [[place.x, place.z]])
	quit()
