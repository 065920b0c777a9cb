extends "driver.gd"
## Stops a car that nobody drives, and keeps it where it is.


func _is_in_charge() -> bool:
	return _is_empty_here()


func _decide(_delta: float) -> void:
	braking = true
