extends "../least/car.gd"
## A car with a turret. A and D turn it, and Space fires.

const Shots := preload("shots.gd")

## In radians a second.
const TURN_RATE := 1.5

@onready var _turret: Node3D = $Turret
@onready var _shots: Shots = $"../../Shots"


func _physics_process(delta: float) -> void:
	super(delta)
	if not _replica.is_driven_here():
		return
	var turn := (
		int(Input.is_physical_key_pressed(KEY_A)) - int(Input.is_physical_key_pressed(KEY_D))
	)
	_turret.rotation.y = wrapf(_turret.rotation.y + turn * TURN_RATE * delta, -PI, PI)
	if Input.is_action_just_pressed("ui_select"):
		_shots.fire(_turret.global_rotation.y)
