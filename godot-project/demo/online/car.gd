extends VehicleBody3D
## A car of the network game. It is built in the same way on every peer.

enum Kind { PLAYER, PARKED, LOCKED, AI }

const CruisingDriver := preload("../driving/cruising_driver.gd")
const KeyboardDriver := preload("../driving/keyboard_driver.gd")
const ParkingBrake := preload("../driving/parking_brake.gd")
const RoadCar := preload("../driving/road_car.gd")

var kind: Kind
var paint: Color
var replica := VehicleReplica.new()


func _init(car_kind: Kind, start: Transform3D, colour: Color) -> void:
	kind = car_kind
	paint = colour
	transform = start
	RoadCar.fit_out(self)
	replica.name = "Replica"
	replica.starts_with_driver = kind == Kind.PLAYER
	add_child(replica)


func _ready() -> void:
	if multiplayer.is_server():
		replica.seat_locked = kind == Kind.LOCKED
	add_child(KeyboardDriver.new(self, replica))
	if kind == Kind.AI:
		add_child(CruisingDriver.new(self, replica))
	else:
		add_child(ParkingBrake.new(self, replica))
