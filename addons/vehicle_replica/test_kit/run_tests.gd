extends SceneTree
## The command that runs a game's [VehicleReplicaTest] scripts. In the project's folder:
## [codeblock lang=text]
## godot --headless --script res://addons/vehicle_replica/test_kit/run_tests.gd -- --help
## [/codeblock]


func _initialize() -> void:
	if not ClassDB.class_exists("VehicleTestsInternal"):
		printerr(
			"Error: the addon is not loaded. Open the project in the editor once, or import it as ",
			"addons/vehicle_replica/docs/testing.md shows."
		)
		quit(2)
		return
	for argument in OS.get_cmdline_args():
		if argument.get_slice("=", 0) in ["--junit", "--filter", "--workers"]:
			printerr('Error: Godot does not pass %s on. Put it after " -- ".' % argument)
			quit(2)
			return
	var command: RefCounted = ClassDB.instantiate("VehicleTestsInternal")
	quit(command.call("run", OS.get_cmdline_user_args()))
