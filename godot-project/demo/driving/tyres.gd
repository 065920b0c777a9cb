extends Node
## Takes grip from the tyres of the car that is its parent while they are spun or locked.
##
## It goes by the car's controls, so it runs on every peer, as a game's own vehicle code does.

const Driver := preload("driver.gd")

const FRONT_GRIP := 1.6
const REAR_GRIP := 2.0
const SPINNING_GRIP := 0.35
const LOCKED_GRIP := 0.4
## How far beyond ordinary driving the controls must go.
const MARGIN := 1.2

@onready var _car: VehicleBody3D = get_parent()
@onready var _wheels := _car.find_children("*", "VehicleWheel3D", false, false)


func _init() -> void:
	name = "Tyres"
	# After the driver.
	process_physics_priority = 1


func _physics_process(delta: float) -> void:
	var is_locked := _car.brake > MARGIN * Driver.BRAKING * _car.mass * delta / 4.0
	var is_spinning := _car.engine_force > MARGIN * Driver.ACCELERATION * _car.mass / 2.0
	for wheel: VehicleWheel3D in _wheels:
		if is_locked:
			wheel.wheel_friction_slip = LOCKED_GRIP
		elif wheel.use_as_traction:
			wheel.wheel_friction_slip = SPINNING_GRIP if is_spinning else REAR_GRIP
		else:
			wheel.wheel_friction_slip = FRONT_GRIP
