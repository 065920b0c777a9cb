extends Node
## Drives the car that is its parent round the origin, weaving, abreast of the other players' cars.

## In radians a second.
const LAP_RATE := 0.4
## In metres.
const WEAVE := 1.5

var _radius: float
var _network: VehicleNetwork

@onready var _car: VehicleBody3D = get_parent()


func _init(radius: float, network: VehicleNetwork) -> void:
	_radius = radius
	_network = network


func _physics_process(_delta: float) -> void:
	if not _car.is_multiplayer_authority():
		return
	var angle := atan2(_car.position.x, _car.position.z)
	var radius := _radius + WEAVE * sin(5.0 * angle)
	var goal := _car.to_local(Vector3.BACK.rotated(Vector3.UP, angle + 0.25) * radius)
	var behind := angle_difference(angle, LAP_RATE * _network.get_time()) * _radius
	var speed := LAP_RATE * _radius + clampf(behind * 0.5, -3.0, 3.0)
	_car.steering = clampf(atan2(goal.x, goal.z) * 0.7, -0.4, 0.4)
	_car.engine_force = clampf(speed - _car.linear_velocity.length(), -1.0, 1.0) * _car.mass * 3.0
