extends RefCounted
## A keyboard driver who goes after another body, as that driver's own peer shows it.

const KitKeys := preload("keys.gd")

## The wheels' angle at a standstill, for turning in a small space.
const LOCK := 0.6


## The body of [param actor] in the world that [param car] is in.
static func seen_from(car: Node, actor: int) -> RigidBody3D:
	return car.get_parent().get_node("Vehicle%d" % actor)


## Drives at [param actor]. Every 4 s, a driver who has come to a stop backs away for a while.
static func chase(car: VehicleBody3D, actor: int, speed: float, time: float) -> void:
	var prey := seen_from(car, actor)
	var goal := prey.global_position + prey.linear_velocity * 0.3
	var bearing := KitKeys.bearing(car.global_transform, goal)
	if fmod(time, 4.0) > 2.8 and car.linear_velocity.dot(car.global_basis.z) < 2.0:
		KitKeys.steer(car, -bearing, LOCK)
		KitKeys.pedal(car, -6.0)
	else:
		KitKeys.steer(car, bearing, LOCK)
		KitKeys.pedal(car, speed if absf(bearing) < 0.6 else speed * 0.55)
