extends "res://addons/vehicle_replica/test_kit/scenario.gd"
## Twelve cars, each a client's, come in two files at 60 m/s to a bend of 90°, and all go for its
## apex. Their braking points differ, and two brake far too late.

const Keys = preload("res://addons/vehicle_replica/test_kit/keys.gd")
const Racing = preload("res://addons/vehicle_replica/test_kit/racing.gd")

const CARS = 12
const SPEED = 60.0
const BEND_SPEED = 18.0
## The bend begins at the origin, and goes to the left with this radius.
const RADIUS = 30.0
## How far before the bend the first row starts, and how far apart the rows are, in metres.
const RUN_UP = 350.0
const ROW_SPACING = 16.0


func _init(corner_seed):
	var random = RandomNumberGenerator.new()
	random.seed = hash(["first_corner", corner_seed])
	duration = 14.0
	var dawdlers = [random.randi_range(3, 6), random.randi_range(7, 11)]
	for slot in CARS:
		var actor = add_actor()
		var lane = 1.5 - 3.0 * (slot % 2)
		var late = random.randf_range(-10.0, 10.0) + (30.0 if slot in dawdlers else 0.0)
		actor.authority = slot + 2
		actor.mass = KitProps.CAR_MASS * random.randf_range(0.75, 1.25)
		actor.build = KitProps.racer.bind(actor.mass)
		var behind = RUN_UP + ROW_SPACING * (slot / 2) + 2.0 * (slot % 2)
		actor.start = actor.standing(Vector2(lane, -behind), 0.0)
		actor.start_velocity = Vector3.BACK * SPEED
		actor.drive = _drive.bind(Racing.new(null, random.randi(), "wheel"), lane, late)


func _drive(car, _time, racing, lane, late):
	var along = _along(car.position)
	var ahead = along + racing.reach(car)
	var to_go = maxf(late - along - 20.0, 0.0)
	var speed = minf(SPEED, sqrt(BEND_SPEED * BEND_SPEED + 2.0 * Keys.BRAKING * to_go))
	var goal = _point(ahead) + Vector3(lane * clampf(-ahead / 20.0, 0.0, 1.0), car.position.y, 0.0)
	racing.head_for(car, goal, speed)


## The point of the line that is this many metres past the start of the bend.
static func _point(along):
	var turn = clampf(along / RADIUS, 0.0, PI / 2.0)
	var on_arc = Vector3(1.0 - cos(turn), 0.0, sin(turn)) * RADIUS
	return on_arc + Vector3(sin(turn), 0.0, cos(turn)) * (along - turn * RADIUS)


static func _along(place):
	if place.z < 0.0:
		return place.z
	if place.x > RADIUS:
		return RADIUS * PI / 2.0 + place.x - RADIUS
	return RADIUS * atan2(place.z, RADIUS - place.x)
