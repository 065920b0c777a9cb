extends "encounter.gd"
## Clients' cars play the host's ball, which is the last actor.

const KINDS: Array[String] = ["ball_match", "ball_shot"]
const BALL_RADIUS := 1.0
const BALL_MASS := 30.0


## Two cars chase it round a walled pitch.
func _ball_match() -> void:
	duration = SETTLING + 15.0
	_add_arena(32.0)
	for index in 2:
		var spot := Vector2(_vary(-0.8, 0.8), _vary(15.0, 28.0) * (index * 2 - 1))
		var speed := _vary(16.0, 20.0)
		var head_start := _vary(0.0, 4.0)
		_add_racer(spot, index * PI).drive = func(car: VehicleBody3D, time: float) -> void:
			if time > SETTLING:
				KitChaser.chase(car, 2, speed, time + head_start)
	_add_ball()


## One car hits it squarely as it rests. No control changes, so the driver's own hit is right.
func _ball_shot() -> void:
	impact_time = SETTLING + _vary(1.0, 1.05)
	duration = impact_time + 2.0
	var speed := _vary(18.0, 30.0)
	var reach := KitProps.CAR_SIZE.z / 2.0 + BALL_RADIUS
	_add_racer(Vector2(_vary(-0.3, 0.3), -speed * impact_time - reach), 0.0, speed)
	_add_ball()


func _add_ball() -> void:
	var actor := add_actor()
	actor.size = Vector3.ONE * BALL_RADIUS * 2.0
	actor.mass = BALL_MASS
	actor.seated = false
	actor.start = Transform3D(Basis(), Vector3.UP * BALL_RADIUS)
	actor.build = KitProps.ball.bind(BALL_RADIUS, BALL_MASS)
