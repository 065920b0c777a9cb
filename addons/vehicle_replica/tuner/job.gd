@tool
extends Node
## The tuner's command as a child process, which ends with this node.

signal progressed(percent: int, step: String)
## [param text] is the report or the error. The code is the command's exit code.
signal finished(code: int, text: String)

const TunerLaunch := preload("launch.gd")

## A process that prints more, from an autoload for instance, loses its first lines.
const KEPT_LINES := 400

var _pid := -1
var _pipes: Array[FileAccess] = []
## For each pipe, the line that has not ended yet.
var _unfinished: Array[PackedByteArray] = []
var _lines := PackedStringArray()
var _progress := RegEx.create_from_string(r"^\[ *(\d+)%\] (.*)")


func _process(_delta: float) -> void:
	if not is_running():
		return
	var has_ended := not OS.is_process_running(_pid)
	for index in _pipes.size():
		_read(index)
	if has_ended:
		var code := OS.get_process_exit_code(_pid)
		_close()
		finished.emit(code, "\n".join(_lines).strip_edges())


func _exit_tree() -> void:
	cancel()


func start(arguments: PackedStringArray) -> void:
	cancel()
	_lines.clear()
	var all := TunerLaunch.arguments("tune.gd", arguments + PackedStringArray(["--watch-parent"]))
	var process := OS.execute_with_pipe(OS.get_executable_path(), all, false)
	if process.is_empty():
		finished.emit(1, "Error: cannot start %s." % OS.get_executable_path())
		return
	_pid = process.pid
	_pipes = [process.stdio, process.stderr]
	_unfinished = [PackedByteArray(), PackedByteArray()]


## The workers end when their parent does.
func cancel() -> void:
	if is_running():
		OS.kill(_pid)
		_close()


func is_running() -> bool:
	return _pid != -1


func _close() -> void:
	_pid = -1
	_pipes.clear()


func _read(index: int) -> void:
	var bytes := _unfinished[index]
	var chunk := _pipes[index].get_buffer(4096)
	while chunk:
		bytes += chunk
		chunk = _pipes[index].get_buffer(4096)
	var end := bytes.rfind(10)
	_unfinished[index] = bytes.slice(end + 1)
	if end == -1:
		return
	for line in bytes.slice(0, end).get_string_from_utf8().split("\n"):
		var progress := _progress.search(line.strip_edges())
		if progress:
			_lines.clear()
			progressed.emit(progress.get_string(1).to_int(), progress.get_string(2))
		else:
			_lines.append(line.trim_suffix("\r"))
	_lines = _lines.slice(-KEPT_LINES)
