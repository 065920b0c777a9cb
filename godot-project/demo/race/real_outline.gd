extends "../looks/outline.gd"
## Shows on one peer's track where the real car behind a replica is at the same world time.

const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")
const Race := preload("res://examples/online_race/race.gd")

## Above the road, in metres.
const HEIGHT := 0.07
## Peers whose world times differ by more seconds than this are not at the same moment.
const CLOCK_SPREAD := 0.04

var _races: Dictionary[int, Race]
var _race: Race
var _index: int


## [param races] has every peer's by its id, and [param race] is the one that it is shown in.
func _init(races: Dictionary[int, Race], race: Race, index: int) -> void:
	super(Props.CAR_SIZE)
	visible = false
	_races = races
	_race = race
	_index = index


func _follow() -> void:
	if _race.track != get_parent():
		return
	var real := _races[_race.cars[_index].get_multiplayer_authority()]
	var ahead := _race.network.get_world_time() - real.network.get_world_time()
	# Under server authority a client runs further ahead, to where no real car has been yet.
	visible = real != _race and real.track != null and absf(ahead) < CLOCK_SPREAD
	if not visible:
		return
	var car := real.cars[_index]
	var spot := car.position + car.linear_velocity * ahead
	var road := _race.track.pose(_race.track.along(spot))
	var up := road.basis.y
	basis = road.basis.rotated(up, road.basis.z.signed_angle_to(car.basis.z.slide(up), up))
	position = spot + up * (HEIGHT - up.dot(spot - road.origin))
