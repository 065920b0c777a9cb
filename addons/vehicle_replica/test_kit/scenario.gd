extends RefCounted
## A drive or a crash: the scenery, the vehicles and what their drivers do.

const Props := preload("props.gd")


## One vehicle.
class Actor:
	extends RefCounted

	## The peer that simulates it.
	var authority := 1
	var size := Props.CAR_SIZE
	var mass := Props.CAR_MASS
	## The preset that suits it, unless the run names a profile.
	var preset := "car"
	var start := Props.standing(Vector2.ZERO, 0.0)
	var start_velocity := Vector3.ZERO
	## Returns a new body. When unset, a standard vehicle of this size and mass.
	var build: Callable
	## Called on the authority in each tick, with the body and the seconds since the start.
	var drive: Callable


var actors: Array[Actor] = []
var has_ground := true
## Each returns a node for every peer's world.
var scenery: Array[Callable] = []
var duration := 10.0
## When the vehicles are meant to meet.
var impact_time := 0.0


func add_actor() -> Actor:
	actors.append(Actor.new())
	return actors[-1]
