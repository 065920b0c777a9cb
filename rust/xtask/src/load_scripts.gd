extends SceneTree
## Compiles the scripts named after "--". Godot logs whatever is wrong with them.


func _initialize() -> void:
	for path: String in OS.get_cmdline_user_args():
		load("res://" + path)
	print("loaded every script")
	quit()
