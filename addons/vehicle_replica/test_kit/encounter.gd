extends "scenario.gd"
## The base of the seeded scenarios in which racers meet each other or something in the level.
##
## A driver that is a lambda must use no member of the scenario, or neither is ever freed.

const KitChaser := preload("chaser.gd")
const KitKeys := preload("keys.gd")

## Seconds before anything happens, in which the replicas take their places.
const SETTLING := 1.5

var _random := RandomNumberGenerator.new()


func _init(kind: String, encounter_seed: int) -> void:
	_random.seed = hash([kind, encounter_seed])
	call("_" + kind)


## Adds a racer of a varied mass. The first is peer 2's, the second peer 3's, and so on.
func _add_racer(spot: Vector2, heading: float = 0.0, speed: float = 0.0) -> KitActor:
	var actor := add_actor()
	actor.authority = actors.size() + 1
	actor.mass = KitProps.CAR_MASS * _vary(0.75, 1.25)
	actor.build = KitProps.racer.bind(actor.mass)
	actor.start = actor.standing(spot, heading)
	actor.start_velocity = actor.start.basis.z * speed
	return actor


## Four high walls, [param half_width] from the origin.
func _add_arena(half_width: float) -> void:
	for side in 4:
		var turn := Basis(Vector3.UP, side * PI / 2.0)
		var place := Transform3D(turn, turn * Vector3(0.0, 20.0, half_width + 2.0))
		scenery.append(KitProps.block.bind(Vector3(half_width * 2.0 + 8.0, 40.0, 4.0), place))


func _vary(least: float, most: float) -> float:
	return _random.randf_range(least, most)
