extends "../contest/contest.gd"
## Car football for two.

const BallLook := preload("ball_look.gd")
const FootballHud := preload("football_hud.gd")
const FootballRules := preload("football_rules.gd")
const Footballer := preload("footballer.gd")
const Pitch := preload("pitch.gd")
const RoadCar := preload("../driving/road_car.gd")
const Stadium := preload("stadium.gd")

const CAMERA_HEIGHT := 4.5


func _init() -> void:
	scenario.scenery.append(Pitch.walls)
	for side in 2:
		var actor := scenario.add_actor()
		actor.start = Pitch.kick_off_place(side, 0)
		actor.build = RoadCar.build


func create_rules(network: VehicleNetwork, cars: Array[VehicleReplica]) -> Rules:
	return FootballRules.new(network, cars)


func create_driver(rules: Rules, index: int) -> Contestant:
	return Footballer.new(rules, index)


func create_landscape() -> Landscape:
	return Stadium.new()


func present(rules: Rules, screen: Screen) -> void:
	var football := rules as FootballRules
	football.ball.add_child(BallLook.new(football.ball_replica))
	screen.companion = football.ball
	screen.camera_height = CAMERA_HEIGHT
	screen.create_hud = FootballHud.new.bind(football).unbind(1)
