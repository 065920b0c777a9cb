extends Node
## Something that the demo can run. It starts as it enters the tree.

## These are the screens to show from now on.
signal screens_changed(screens: Array[Screen])
## There is a new line of text for the user.
signal status_changed(text: String)

const Screen := preload("../screen.gd")
const Settings := preload("../settings.gd")

var settings: Settings

var _is_busy := false
var _is_closed := false


## Silences it at once, and frees it as soon as it can.
func close() -> void:
	_is_closed = true
	set_block_signals(true)
	set_physics_process(false)
	if not _is_busy:
		queue_free()


## Awaits [param task], even past [method close]: Godot leaks a coroutine that is freed while it
## awaits another.
func _complete(task: Callable) -> void:
	_is_busy = true
	await task.call()
	_is_busy = false
	if _is_closed:
		queue_free()
