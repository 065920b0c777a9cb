extends RefCounted
## Drives one of the kit's cars as a player does with arrow keys: each control is on or off.

## Seconds for the wheels to turn from straight to full lock.
const EASE := 0.125
## The push of a racer's engine and of its brakes, in m/s².
const THRUST := 5.0
const BRAKING := 7.0
## The driver brakes when this much too fast, in m/s.
const TOO_FAST := 1.0
## The driver steers when the goal is this far off the nose, in radians.
const OFF_COURSE := 0.02


## The angle from the nose of what stands at [param pose] to [param goal]; positive to the left.
static func bearing(pose: Transform3D, goal: Vector3) -> float:
	var local := goal * pose
	return atan2(local.x, local.z)


## The wheels' angle at full lock. As in most games, it lessens with speed from [param lock].
static func full_lock(car: VehicleBody3D, lock: float = 0.25) -> float:
	return lock / (1.0 + car.linear_velocity.length() / 14.0)


## Holds the key that turns towards [param angle], or none.
static func steer(car: VehicleBody3D, angle: float, lock: float = 0.25) -> void:
	var most := full_lock(car, lock)
	var wanted := signf(angle) * most if absf(angle) > OFF_COURSE else 0.0
	car.steering = move_toward(car.steering, wanted, most / EASE / Engine.physics_ticks_per_second)


## Holds the throttle, the brake or neither, to keep a racer near [param speed]. A negative one
## is in reverse.
static func pedal(car: VehicleBody3D, speed: float) -> void:
	var way := -1.0 if speed < 0.0 else 1.0
	var missing := (speed - car.linear_velocity.dot(car.global_basis.z)) * way
	# Each of the four wheels gets the force, and the brake is an impulse.
	var share := car.mass / 4.0
	car.engine_force = THRUST * share * way if missing > 0.0 and speed != 0.0 else 0.0
	var brakes := missing < -TOO_FAST or speed == 0.0
	car.brake = BRAKING * share / Engine.physics_ticks_per_second if brakes else 0.0
