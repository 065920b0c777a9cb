extends RefCounted
## Works the keys as a player would.


## Presses the key at a place on the keyboard, or lets it go.
static func hold(code, pressed):
	var event = InputEventKey.new()
	event.physical_keycode = code
	event.keycode = code
	event.pressed = pressed
	Input.parse_input_event(event)
