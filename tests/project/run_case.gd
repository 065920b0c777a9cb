class_name RunCase
extends "res://addons/vehicle_replica/test_kit/one_test.gd"
## Runs one test, once it is sure of the physics engine, which is the fourth argument.

const TrajectoryLog := preload("support/trajectory_log.gd")

const ENGINE_CLASSES := {"jolt": "JoltPhysics", "godot_physics": "GodotPhysics"}


func _run(path: String, function: String) -> void:
	# With physics on its own thread, the space can only be asked in a tick.
	await physics_frame
	# Godot falls back to GodotPhysics3D without a word if it does not know the chosen engine.
	var running := root.world_3d.direct_space_state.get_class()
	var engine := OS.get_cmdline_user_args()[3]
	if not running.begins_with(ENGINE_CLASSES[engine]):
		_abandon("the engine should be %s, but its space is a %s" % [engine, running])
		return
	await process_frame
	if OS.has_environment("TRAJECTORIES"):
		var file := "%s.%s.%s.txt" % [path.get_file().get_basename(), function, engine]
		root.add_child(TrajectoryLog.new(OS.get_environment("TRAJECTORIES").path_join(file)))
	super(path, function)
