extends SceneTree
## The tuner's command. Run this in the project's folder for its options:
## [codeblock lang=text]
## godot --headless --script res://addons/vehicle_replica/tuner/tune.gd -- --help
## [/codeblock]


func _initialize() -> void:
	if not ClassDB.class_exists("VehicleTunerInternal"):
		printerr(
			"Error: the addon's editor library is not loaded. Open the project in the editor once."
		)
		quit(1)
		return
	# Only now, as it does not compile without that library.
	var command: GDScript = load("res://addons/vehicle_replica/tuner/command.gd")
	var code: Variant = command.new().run(OS.get_cmdline_user_args())
	quit(code if code is int else 1)
