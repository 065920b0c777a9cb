extends RefCounted
## The parts of a game with rules, such as the race. It is put together from them in the same way
## in one process and over a real network.

const Contestant := preload("contestant.gd")
const Landscape := preload("../looks/landscape.gd")
const Rules := preload("rules.gd")
const Scenario := preload("res://addons/vehicle_replica/test_kit/scenario.gd")
const Screen := preload("../screen.gd")

## The scenery and the cars. Players get the cars in this order.
var scenario := Scenario.new()
## The keys, for the status line.
var help := Contestant.HELP


## Returns the rules for one peer, given that peer's network and cars.
func create_rules(_network: VehicleNetwork, _cars: Array[VehicleReplica]) -> Rules:
	return null


## Returns a driver for the car with that index, on the peer of those rules.
func create_driver(_rules: Rules, _index: int) -> Contestant:
	return null


func create_landscape() -> Landscape:
	return null


## Shows on a peer's screen how the game stands by that peer's rules.
func present(_rules: Rules, _screen: Screen) -> void:
	pass
