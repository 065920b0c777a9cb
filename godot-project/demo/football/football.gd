extends RefCounted
## The parts of car football for two. It is put together from them in the same way in one process
## and over a real network.

const BallLook := preload("ball_look.gd")
const FootballHud := preload("football_hud.gd")
const FootballRules := preload("football_rules.gd")
const Pitch := preload("pitch.gd")
const RoadCar := preload("../driving/road_car.gd")
const Scenario := preload("res://addons/vehicle_replica/test_kit/scenario.gd")
const Screen := preload("../screen.gd")

const CAMERA_HEIGHT := 4.5


## The scenery and the cars. Players get the cars in this order.
static func scenario() -> Scenario:
	var made := Scenario.new()
	made.scenery.append(Pitch.walls)
	for side in 2:
		var actor := made.add_actor()
		actor.start = Pitch.kick_off_place(side, 0)
		actor.build = RoadCar.build
	return made


## Shows on a peer's screen how the game stands by that peer's rules.
static func present(rules: FootballRules, screen: Screen) -> void:
	rules.ball.add_child(BallLook.new(rules.ball_replica))
	screen.companion = rules.ball
	screen.camera_height = CAMERA_HEIGHT
	screen.create_hud = FootballHud.new.bind(rules).unbind(1)
