extends SceneTree
## Saves the flight recording of a short slalom at the path after "--".

const Drives := preload("res://addons/vehicle_replica/test_kit/drives.gd")
const Replication := preload("res://addons/vehicle_replica/test_kit/replication.gd")
const Run := preload("res://addons/vehicle_replica/test_kit/run.gd")


func _initialize() -> void:
	await process_frame
	var run := Run.new(Drives.scenario("slalom"), Replication.new())
	run.scenario.duration = 6.5
	root.add_child(run)
	await run.play()
	var error := run.stage.peers[1].network.save_recording(OS.get_cmdline_user_args()[0])
	await process_frame
	quit(error)
