extends VehicleBody3D
## A car of the network game. It is built in the same way on every peer.

enum Kind { PLAYER, PARKED, LOCKED, AI }

const CruisingDriver := preload("../driving/cruising_driver.gd")
const KeyboardDriver := preload("../driving/keyboard_driver.gd")
const ParkingBrake := preload("../driving/parking_brake.gd")
const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")
const RoadCar := preload("../driving/road_car.gd")

var kind: Kind
var paint: Color
var replica := VehicleReplica.new()

var _keys: KeyboardDriver


func _init(car_kind: Kind, start: Transform3D, colour: Color) -> void:
	kind = car_kind
	paint = colour
	transform = start
	RoadCar.fit_out(self)
	replica.name = "Replica"
	replica.starts_with_driver = kind == Kind.PLAYER
	replica.controls = Props.controls(mass)
	add_child(replica)


func _ready() -> void:
	if multiplayer.is_server():
		replica.seat_locked = kind == Kind.LOCKED
	_keys = KeyboardDriver.new(self, replica)
	_keys.reset_wanted.connect(func(_place: Transform3D) -> void: _reset.rpc_id(1))
	add_child(_keys)
	if kind == Kind.AI:
		add_child(CruisingDriver.new(self, replica))
	else:
		add_child(ParkingBrake.new(self, replica))


@rpc("any_peer")
func _reset() -> void:
	if multiplayer.is_server() and multiplayer.get_remote_sender_id() == replica.get_driver():
		_keys.reset()
