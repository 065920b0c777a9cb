extends "demo.gd"
## Runs the demo's race or football, with every car left to its bot, and prints how the game goes.

const FootballLevel := preload("res://demo/online/football_level.gd")
const FootballRules := preload("res://demo/football/football_rules.gd")
const Paints := preload("res://demo/looks/paints.gd")
const Pitch := preload("res://demo/football/pitch.gd")
const RaceLevel := preload("res://demo/online/race_level.gd")

var _football: FootballRules
## The orange car's driver and its count of gates, as they were a tick ago.
var _driver := 0
var _gates := 0
var _has_lost_driver := false


## Too high for a car to stop. For the host.
func throw_ball_into_goal() -> void:
	var place := Transform3D(Basis(), Pitch.goal_of(1) + Vector3(0.0, 3.5, -1.0))
	_football.ball_replica.teleport(place, Vector3.BACK * 20.0)


func _watch(level: Level) -> void:
	if level is RaceLevel:
		_watch_race((level as RaceLevel).race)
	else:
		_football = (level as FootballLevel).rules
		_watch_football()


func _watch_race(race: RaceLevel.Race) -> void:
	race.get_ready()
	if race.cars.is_empty():
		return
	if race.cars[0].replica.is_driven_here():
		say_once("drives Orange")
	var driver := race.cars[0].replica.get_driver()
	var gates := race.state.racers[0].times.size()
	_has_lost_driver = driver == 0 and (_driver != 0 or _has_lost_driver)
	if gates > _gates and _driver != 0:
		say_once("Orange has passed a gate with a player")
	elif gates > _gates and _has_lost_driver:
		say_once("Orange has passed a gate since its player left")
	_driver = driver
	_gates = gates


func _watch_football() -> void:
	for index in _football.cars.size():
		if _football.cars[index].is_driven_here():
			say_once("drives " + Paints.NAMES[index])
	if _football.ball.is_multiplayer_authority():
		say_once("simulates the ball")
	if _football.score[0] + _football.score[1] > 0:
		say_once("sees a goal")
