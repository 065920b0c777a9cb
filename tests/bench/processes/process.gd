extends SceneTree
## The base of a process that runs in real time until it is told to stop, and then writes a report.
##
## Its job is JSON in an environment variable, which leaves the command line to the demo. An order
## is a file that names a method to call, and is removed once the result lies beside it.

var job: Dictionary = JSON.parse_string(OS.get_environment("PROCESS_JOB"))

var _said: Array[String] = []
var _is_stopping := false


func _initialize() -> void:
	await process_frame
	_begin()
	process_frame.connect(_obey)


func _process(_delta: float) -> bool:
	# The deadline is for when whatever started this process has died.
	var is_orphan: bool = Time.get_ticks_msec() > job.deadline * 1000.0
	if not _is_stopping and (is_orphan or FileAccess.file_exists(job.stop_file)):
		_is_stopping = true
		_stop()
	return false


func say_once(line: String) -> void:
	if line not in _said:
		_said.append(line)
		print(line)


func _begin() -> void:
	pass


func _report() -> Dictionary:
	return {}


func _obey() -> void:
	var path: String = job.order_file
	if FileAccess.file_exists(path):
		var order: Array = JSON.parse_string(FileAccess.get_file_as_string(path))
		_write(path + ".answer", callv(order[0], order[1]))
		DirAccess.remove_absolute(path)


func _stop() -> void:
	_write(job.report_file, _report())
	quit()


func _write(path: String, value: Variant) -> void:
	var file := FileAccess.open(path, FileAccess.WRITE)
	file.store_string(JSON.stringify(value, "", false, true))
	file.close()
