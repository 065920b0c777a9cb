extends "driver.gd"
## Drives by the arrow keys or WASD, which go by their place on the keyboard.

const HELP := "Arrows or WASD drive, Space locks the wheels, Shift spins them, R resets your car."


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if key and key.pressed and not key.echo and key.physical_keycode == KEY_R:
		if _is_in_charge():
			reset()


func _decide(_delta: float) -> void:
	throttle = _held(KEY_UP, KEY_W) - _held(KEY_DOWN, KEY_S)
	turn = _held(KEY_LEFT, KEY_A) - _held(KEY_RIGHT, KEY_D)
	braking = Input.is_physical_key_pressed(KEY_SPACE)
	burning_out = Input.is_physical_key_pressed(KEY_SHIFT)


func _held(arrow: Key, letter: Key) -> float:
	return float(Input.is_physical_key_pressed(arrow) or Input.is_physical_key_pressed(letter))
