extends Node
## The user in a network game: which car they are in or looking at, and the keys for changing cars.

## The camera should follow [member car] from now on.
signal car_changed
## There is a new line of text for the user.
signal told(text: String)

const Car := preload("car.gd")
const Fleet := preload("fleet.gd")
const KeyboardDriver := preload("../driving/keyboard_driver.gd")

const DRIVING := KeyboardDriver.HELP + " E gets out."
const ON_FOOT := "Q looks at the next car, and E gets in."
const REFUSALS: Dictionary[int, String] = {
	VehicleReplica.REFUSED_LOCKED: "That car is locked.",
	VehicleReplica.REFUSED_TAKEN: "Someone else is driving that car.",
}

var car: Car

var _fleet: Fleet


func _init(fleet: Fleet) -> void:
	_fleet = fleet
	_fleet.car_built.connect(_on_car_built)


func _process(_delta: float) -> void:
	if not is_instance_valid(car):
		_look_at_next()


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if not key or not key.pressed or key.echo or not is_instance_valid(car):
		return
	if key.physical_keycode == KEY_E:
		if is_driving():
			car.replica.leave_driver_seat()
		else:
			car.replica.request_driver_seat()
	elif key.physical_keycode == KEY_Q and not is_driving():
		_look_at_next()
		told.emit(ON_FOOT)


func is_driving() -> bool:
	return is_instance_valid(car) and car.replica.is_driven_here()


func _look_at_next() -> void:
	var cars := _fleet.cars().filter(func(each: Car) -> bool: return each.visible)
	if not cars.is_empty():
		var index := cars.find(car) if is_instance_valid(car) else -1
		car = cars[(index + 1) % cars.size()]
		car_changed.emit()


func _on_car_built(built: Car) -> void:
	built.replica.driver_changed.connect(_on_driver_changed.bind(built))
	built.replica.seat_refused.connect(_on_seat_refused)


func _on_driver_changed(from: int, to: int, changed: Car) -> void:
	if to == multiplayer.get_unique_id():
		# Two requests may have been under way at once.
		if is_driving() and car != changed:
			car.replica.leave_driver_seat()
		car = changed
		car_changed.emit()
		told.emit(DRIVING)
	elif from == multiplayer.get_unique_id() and not is_driving():
		told.emit("You got out. " + ON_FOOT)


func _on_seat_refused(reason: int) -> void:
	told.emit("%s %s" % [REFUSALS.get(reason, "You cannot get in."), ON_FOOT])
