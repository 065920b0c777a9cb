extends RefCounted
## One run of the command: it hands the options to the search, and saves what that finds.

const TunerLaunch := preload("launch.gd")
const TunerOutput := preload("output.gd")

const FAILURE := 1
const BAD_INPUT := 2

var _tuner := VehicleTunerInternal.new()
var _scratch := DirAccess.create_temp("vehicle-tuner")


## Returns the exit code.
func run(arguments: PackedStringArray) -> Variant:
	var parsed: Dictionary = JSON.parse_string(_tuner.parse(arguments))
	if parsed.has("help"):
		print(parsed.help)
		return 0
	if parsed.has("error"):
		return _fail(parsed.error, parsed.exit)
	var options: Dictionary = parsed.options
	if options.watch_parent:
		_tuner.watch_parent()
	var output := TunerOutput.new(TunerLaunch.resolve(options.out), options.overwrite)
	var drives := PackedStringArray()
	var problem := output.check()
	if not problem:
		problem = _list_drives(options.drives, drives)
	if problem:
		return _fail(problem, BAD_INPUT)
	var worker := TunerLaunch.arguments("worker.gd", arguments)
	worker.insert(0, OS.get_executable_path())
	return _finish(JSON.parse_string(_tuner.run(arguments, drives, worker)), output)


func _finish(result: Dictionary, output: TunerOutput) -> int:
	if result.has("error"):
		return _fail(result.error, result.exit)
	print("[100%] Done\n\n", result.report)
	if result.has("values"):
		var problem := output.save(result.values, result.report)
		if problem:
			return _fail(problem, FAILURE)
		print("Saved the profile as %s. Give it to the scene's VehicleReplica." % output.path)
	return result.exit


## Adds a CSV file to [param files] for each drive, and returns any problem.
func _list_drives(drives: Array, files: PackedStringArray) -> String:
	for drive: String in drives:
		var path := TunerLaunch.resolve(drive)
		if path.get_extension().to_lower() == "vrec":
			var recording := VehicleRecording.open(path)
			if recording.get_vehicles().is_empty():
				var cause := recording.get_problem()
				return cause if cause else "%s holds no vehicle. Record one driving" % drive
			if recording.get_problem():
				print(recording.get_problem())
			path = _scratch.get_current_dir().path_join("%d.csv" % files.size()) if _scratch else ""
			if not path or recording.save_csv(path) != OK:
				return "cannot write a temporary copy of %s. Export it as CSV" % drive
		files.append(ProjectSettings.globalize_path(path))
	return ""


func _fail(problem: String, code: int) -> int:
	printerr("Error: %s." % problem.trim_suffix("."))
	return code
