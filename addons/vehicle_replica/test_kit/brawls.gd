extends "encounter.gd"
## Cars that touch for long: side by side, nose to tail, nose to nose, and all against all.

const KINDS: Array[String] = ["leaning", "bump_draft", "shoving", "derby"]
const DERBY_CARS := 6
## Seconds until a driver in the derby picks another victim.
const GRUDGE := 4.0


## Side by side, both hold a little steering towards the other for 10 s.
func _leaning() -> void:
	duration = SETTLING + 10.0
	var speed := _vary(18.0, 22.0)
	for side: float in [-1.0, 1.0]:
		var inwards := -side * _vary(0.018, 0.022)
		var actor := _add_racer(Vector2(side, _vary(-0.3, 0.3)), 0.0, speed)
		actor.drive = func(car: VehicleBody3D, time: float) -> void:
			car.steering = inwards if time > SETTLING else 0.0
			KitKeys.pedal(car, speed)


## On a gently winding line, the car behind is the faster, and pushes the other along.
func _bump_draft() -> void:
	duration = SETTLING + 10.0
	var speed := _vary(24.0, 28.0)
	var winding := _vary(0.008, 0.014)
	for row in 2:
		var haste := row * _vary(2.0, 3.5)
		var actor := _add_racer(Vector2(_vary(-0.3, 0.3), -6.0 * row), 0.0, speed)
		actor.drive = func(car: VehicleBody3D, time: float) -> void:
			var ahead := car.global_position.z + 18.0
			var goal := Vector3(3.0 - 3.0 * cos(ahead * winding), 0.0, ahead)
			KitKeys.steer(car, KitKeys.bearing(car.global_transform, goal))
			KitKeys.pedal(car, speed + haste if time > SETTLING else speed)
			car.brake = 0.0


## Nose to nose, both push, and each lets go of the throttle now and then.
func _shoving() -> void:
	duration = SETTLING + 10.0
	for index in 2:
		var rhythm := _vary(1.5, 2.5)
		var actor := _add_racer(Vector2(_vary(-0.2, 0.2), index * 5.0), index * PI)
		actor.drive = func(car: VehicleBody3D, time: float) -> void:
			if time > SETTLING:
				var rival := KitChaser.seen_from(car, 1 - index).global_position
				KitKeys.steer(car, KitKeys.bearing(car.global_transform, rival))
				KitKeys.pedal(car, 6.0)
				if fmod(time, rhythm) < 0.4:
					car.engine_force = 0.0


## Six cars ram each other in a walled square. One of them is the host's.
func _derby() -> void:
	duration = SETTLING + 15.0
	_add_arena(22.0)
	for index in DERBY_CARS:
		var heading := TAU * index / DERBY_CARS + _vary(-0.2, 0.2)
		var actor := _add_racer(-Vector2(sin(heading), cos(heading)) * _vary(12.0, 18.0), heading)
		var speed := _vary(11.0, 15.0)
		var head_start := _vary(0.0, GRUDGE * DERBY_CARS)
		actor.authority = index + 1
		actor.drive = func(car: VehicleBody3D, time: float) -> void:
			if time > SETTLING:
				var further := 1 + int((time + head_start) / GRUDGE) % (DERBY_CARS - 1)
				KitChaser.chase(car, (index + further) % DERBY_CARS, speed, time + head_start)
