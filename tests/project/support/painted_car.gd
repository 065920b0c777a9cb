extends VehicleBody3D
## A car with a gear, lights and a livery of its own.

const Props = preload("res://addons/vehicle_replica/test_kit/props.gd")

var gear = 0
var lights = Color.BLACK
var livery = {}


static func new_car():
	var car = Props.vehicle()
	car.set_script(load("res://support/painted_car.gd"))
	var replica = VehicleReplica.new()
	replica.name = "Replica"
	for path in ["gear", "lights", "livery"]:
		var property = SyncedProperty.new()
		property.path = path
		property.max_value = 6.0
		property.reliable = path == "livery"
		replica.synced_properties.append(property)
	car.add_child(replica)
	return car
