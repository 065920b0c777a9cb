extends VehicleBody3D
## A car of the town's traffic. It is built early, as the traffic measures it outside the tree.

const Bodywork := preload("../looks/bodywork.gd")
const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")
const RoadCar := preload("../driving/road_car.gd")

@export var paint: Color:
	set(value):
		paint = value
		if get_child_count() == 0:
			_build()


func _build() -> void:
	RoadCar.fit_out(self)
	var bodywork := Bodywork.new("car", paint)
	for part: Node3D in [
		bodywork.body.instance(0.35),
		bodywork.headlights.instance(1.0, false),
		bodywork.tail_lights.instance(1.0, false)
	]:
		part.position.y = -Props.CAR_SIZE.y / 2.0 - Props.CLEARANCE
		add_child(part)
	var tyre := Bodywork.wheel(Props.WHEEL_RADIUS, 0.24)
	for wheel in find_children("*", "VehicleWheel3D", false, false):
		wheel.add_child(tyre.duplicate())
	tyre.free()
