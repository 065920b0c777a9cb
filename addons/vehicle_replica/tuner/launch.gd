extends RefCounted
## How the dialog starts the command, and the command its workers.


## The arguments for this Godot to run one of the tuner's scripts in this project.
static func arguments(script: String, own: PackedStringArray) -> PackedStringArray:
	var tick_rate: int = ProjectSettings.get_setting("physics/common/physics_ticks_per_second")
	var list := PackedStringArray(["--headless", "--no-header", "--fixed-fps", str(tick_rate)])
	list.append_array(["--path", ProjectSettings.globalize_path("res://")])
	list.append_array(["--script", "res://addons/vehicle_replica/tuner/" + script, "--"])
	return list + own


## A path as typed, as one that does not depend on the working directory.
static func resolve(path: String) -> String:
	return ProjectSettings.localize_path(path if path.is_absolute_path() else "res://" + path)
