extends SceneTree
## Measures at the sizes in the JSON that is its first argument, and writes to the file that is its
## second.

const Load := preload("load.gd")
const Traffic := preload("traffic.gd")


func _initialize() -> void:
	await process_frame
	var sizes: Dictionary = JSON.parse_string(OS.get_cmdline_user_args()[0])
	var traffic := Traffic.new()
	var work := Load.new()
	root.add_child(traffic)
	root.add_child(work)
	var results := {}
	print("scale: bytes and precision")
	results.traffic = await traffic.measure()
	print("scale: %d cars" % sizes.cars)
	results.few = await work.cpu(int(sizes.cars), Load.METHODS, 3, 1.5)
	print("scale: %d cars" % (sizes.cars * 10))
	results.many = await work.cpu(int(sizes.cars) * 10, ["none", "default"], 3, 0.8)
	print("scale: a dedicated server")
	results.server = await work.server(int(sizes.ai_cars), int(sizes.drivers), 3)
	var file := FileAccess.open(OS.get_cmdline_user_args()[1], FileAccess.WRITE)
	file.store_string(JSON.stringify(results))
	file.close()
	quit()
