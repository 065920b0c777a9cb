extends "../contest/contest.gd"
## The test kit's pack race on the oval, with laps and a winner.

const BestLapGhost := preload("best_lap_ghost.gd")
const RaceHud := preload("race_hud.gd")
const RaceRules := preload("race_rules.gd")
const Racer := preload("racer.gd")
const Races := preload("res://addons/vehicle_replica/test_kit/races.gd")
const Speedway := preload("speedway.gd")

var _pack: Races
## The kit's driver for each car.
var _bots: Array[Callable] = []


func _init(cars: int = Races.CARS) -> void:
	_pack = Races.scenario("oval", 0, cars)
	help = "Arrows or WASD drive, Space brakes, R resets your car."
	scenario = _pack
	# Players start from the back.
	_pack.actors.reverse()
	for actor in _pack.actors:
		_bots.append(actor.drive)
		actor.drive = Callable()


func create_rules(network: VehicleNetwork, cars: Array[VehicleReplica]) -> Rules:
	return RaceRules.new(network, cars, _pack)


func create_driver(rules: Rules, index: int) -> Contestant:
	return Racer.new(rules, index, _pack, _bots[index])


func create_landscape() -> Landscape:
	return Speedway.new(_pack.circuit, RaceRules.LINE)


func present(rules: Rules, screen: Screen) -> void:
	rules.add_child(BestLapGhost.new(rules as RaceRules, screen))
	screen.create_hud = RaceHud.new.bind(rules)
