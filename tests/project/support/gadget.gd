extends VehicleBody3D
## A car whose variables have no types, as in many games' scripts.

const Props = preload("res://addons/vehicle_replica/test_kit/props.gd")

var steer = 0
var gear = 0
var aim = Vector3.ZERO
var livery = ""
var stats = {}
var loop = []


static func make():
	var car = Props.racer()
	car.set_script(load("res://support/gadget.gd"))
	return car
