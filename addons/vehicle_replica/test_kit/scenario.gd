extends RefCounted
## A drive or a crash: the scenery, the vehicles and what their drivers do.

const KitProps := preload("props.gd")
const KitVehicle := preload("vehicle.gd")


## One vehicle.
class KitActor:
	extends RefCounted

	## The peer that drives it, and simulates it unless it is served.
	var authority := 1
	## Whether the host simulates it.
	var served := false
	## Whether it has a driver, unless it is a game's own vehicle. A ball has none.
	var seated := true
	var size := KitProps.CAR_SIZE
	var mass := KitProps.CAR_MASS
	## The preset that suits it, unless the run names a profile.
	var preset := "car"
	var start := KitProps.standing(Vector2.ZERO, 0.0)
	var start_velocity := Vector3.ZERO
	## A game's own vehicle. [member start] and the tracks are then those of its box.
	var vehicle: KitVehicle
	## Returns a new body. With neither, it is a standard vehicle of this size and mass.
	var build: Callable
	## Called on the driver's peer in each tick, with the body and the seconds since the start.
	var drive: Callable
	## The same for forces from outside, which the host of a served vehicle applies too.
	var push: Callable

	## The box around its body without any trailer, in the axes of its tracks.
	func hull() -> AABB:
		return vehicle.hull if vehicle else AABB(-size / 2.0, size)

	## Where it stands at rest on the ground at [param spot].
	func standing(spot: Vector2, heading: float) -> Transform3D:
		return (
			vehicle.standing(spot, heading) if vehicle else KitProps.standing(spot, heading, size)
		)


var actors: Array[KitActor] = []
var has_ground := true
## Each returns a node for every peer's world.
var scenery: Array[Callable] = []
## Each is called on every peer in each tick, with that peer's bodies and the seconds since the
## start: what a game's own code does to real vehicles and replicas alike.
var rules: Array[Callable] = []
## Peers that only watch.
var spectators: Array[int] = []
var duration := 10.0
## When the vehicles are meant to meet.
var impact_time := 0.0


## Adds [param vehicle], or else a standard car, standing at the origin.
func add_actor(vehicle: KitVehicle = null) -> KitActor:
	var actor := KitActor.new()
	if vehicle:
		actor.vehicle = vehicle
		actor.size = vehicle.size
		actor.mass = vehicle.mass
		actor.served = vehicle.served
		actor.start = vehicle.standing(Vector2.ZERO, 0.0)
	actors.append(actor)
	return actor


## Has the host simulate every vehicle, or each driver its own.
func serve(is_served: bool = true) -> void:
	for actor in actors:
		actor.served = is_served


func has_own_vehicle() -> bool:
	return actors.any(func(actor: KitActor) -> bool: return actor.vehicle != null)
