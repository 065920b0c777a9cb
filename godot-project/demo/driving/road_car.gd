extends RefCounted
## The test kit's standard car, on tyres that make it easy to drive with keys.

const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")
const Tyres := preload("tyres.gd")


static func build() -> VehicleBody3D:
	var car := Props.vehicle()
	car.add_child(Tyres.new())
	return car


## Gives the car's mass and parts to a [param body] that has a script of its own.
static func fit_out(body: VehicleBody3D) -> void:
	var model := build()
	body.mass = model.mass
	for part in model.get_children():
		part.reparent(body, false)
	model.free()
