extends SceneTree
## Measures bytes and precision, and writes them to the file that is its argument.

const Traffic := preload("traffic.gd")


func _initialize() -> void:
	await process_frame
	var traffic := Traffic.new()
	root.add_child(traffic)
	var results := await traffic.measure()
	var file := FileAccess.open(OS.get_cmdline_user_args()[0], FileAccess.WRITE)
	file.store_string(JSON.stringify(results))
	file.close()
	quit()
