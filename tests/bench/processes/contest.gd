extends "demo.gd"
## Runs the demo's race or football, with every car left to its bot, and prints how the game goes.

const ContestLevel := preload("res://demo/online/contest_level.gd")
const FootballRules := preload("res://demo/football/football_rules.gd")
const Paints := preload("res://demo/looks/paints.gd")
const Pitch := preload("res://demo/football/pitch.gd")
const RaceRules := preload("res://demo/race/race_rules.gd")
const Rules := preload("res://demo/contest/rules.gd")

var _rules: Rules
## The orange car's driver and its last gate, as they were a tick ago.
var _driver := 0
var _gate := -1
var _has_lost_driver := false


## Too high for a car to stop. For the host.
func throw_ball_into_goal() -> void:
	var place := Transform3D(Basis(), Pitch.goal_of(1) + Vector3(0.0, 3.5, -1.0))
	(_rules as FootballRules).ball_replica.teleport(place, Vector3.BACK * 20.0)


func _watch(level: Level) -> void:
	_rules = (level as ContestLevel).rules
	for index in _rules.cars.size():
		if _rules.cars[index].is_driven_here():
			say_once("drives " + Paints.NAMES[index])
	if _rules is RaceRules:
		_watch_race(_rules as RaceRules)
	else:
		_watch_football(_rules as FootballRules)


func _watch_race(race: RaceRules) -> void:
	var driver := race.cars[0].get_driver()
	_has_lost_driver = driver == 0 and (_driver != 0 or _has_lost_driver)
	if race.progress[0] > _gate and _driver != 0:
		say_once("Orange has passed a gate with a player")
	elif race.progress[0] > _gate and _has_lost_driver:
		say_once("Orange has passed a gate since its player left")
	_driver = driver
	_gate = race.progress[0]


func _watch_football(football: FootballRules) -> void:
	if football.ball.is_multiplayer_authority():
		say_once("simulates the ball")
	if football.score[0] + football.score[1] > 0:
		say_once("sees a goal")
