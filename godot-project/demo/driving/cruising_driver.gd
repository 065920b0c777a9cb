extends "driver.gd"
## Laps the arena in a car that nobody drives, weaving, and now and then braking hard.

## In metres.
const LANE := 40.0
const WEAVE := 5.0
## In metres a second.
const SPEED := 15.0
## How far round the arena it aims, in radians.
const LOOK_AHEAD := 0.3
## In seconds.
const BRAKING_EVERY := 11.0
const BRAKING_TIME := 0.7
const STUCK_AFTER := 5.0

var _time := 0.0
var _stuck_for := 0.0


func _is_in_charge() -> bool:
	return _is_empty_here()


func _decide(delta: float) -> void:
	_time += delta
	var angle := atan2(car.global_position.x, car.global_position.z) + LOOK_AHEAD
	var radius := LANE + WEAVE * sin(3.0 * angle)
	var goal := car.to_local(Vector3.BACK.rotated(Vector3.UP, angle) * radius)
	turn = clampf(atan2(goal.x, goal.z) * 2.5, -1.0, 1.0)
	throttle = clampf(SPEED - forward_speed(), 0.0, 1.0)
	braking = fmod(_time, BRAKING_EVERY) > BRAKING_EVERY - BRAKING_TIME
	_stuck_for = _stuck_for + delta if forward_speed() < 1.0 else 0.0
	if _stuck_for > STUCK_AFTER:
		_stuck_for = 0.0
		reset()
