extends Node3D
## The look of a car with no body behind it. Its origin is where the body's would be.

const Bodywork := preload("bodywork.gd")
const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")

const TYRE_WIDTH := 0.24
## From the middle of the car to its front left wheel.
const AXLE_END := Vector2(0.83, 1.344)

## In the order of the car's own wheels.
var wheels: Array[Node3D] = []


func _init(paint: Color) -> void:
	var ground := -Props.CAR_SIZE.y / 2.0 - Props.CLEARANCE
	var bodywork := Bodywork.new("car", paint)
	for part: Bodywork.MeshBuilder in [bodywork.body, bodywork.headlights, bodywork.tail_lights]:
		var mesh := part.instance(0.35)
		mesh.position.y = ground
		add_child(mesh)
	for corner: Vector2 in [Vector2(1, 1), Vector2(-1, 1), Vector2(1, -1), Vector2(-1, -1)]:
		var wheel := Bodywork.wheel(Props.WHEEL_RADIUS, TYRE_WIDTH)
		var spot := corner * AXLE_END
		wheel.position = Vector3(spot.x, ground + Props.WHEEL_RADIUS, spot.y)
		wheels.append(wheel)
		add_child(wheel)
