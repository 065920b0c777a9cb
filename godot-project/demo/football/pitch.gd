extends RefCounted
## The pitch's measures and its walls. It lies along Z, and side 0 defends the goal at -Z.

const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")

## All in metres.
const HALF_WIDTH := 22.0
const HALF_LENGTH := 34.0
## How much is cut off each corner, so that the ball does not lodge there.
const CORNER := 9.0
const GOAL := Vector3(15.0, 5.0, 6.0)
const BALL_RADIUS := 1.0
const WALL_HEIGHT := 14.0
const WALL_DEPTH := 4.0
## Where side 0's car stands when it takes the kick-off, and when the other does.
const TAKERS_SPOT := Vector2(1.5, -13.0)
const DEFENDERS_SPOT := Vector2(0.0, -28.0)


## Turns what belongs to side 0 into the same for [param side].
static func turn_for(side: int) -> Transform3D:
	return Transform3D(Basis(Vector3.UP, PI * side))


## The middle of the line of the goal that [param side] defends.
static func goal_of(side: int) -> Vector3:
	return turn_for(side) * Vector3(0.0, 0.0, -HALF_LENGTH)


## Where the car of [param side] stands when the side [param taker] kicks off.
static func kick_off_place(side: int, taker: int) -> Transform3D:
	return turn_for(side) * Props.standing(TAKERS_SPOT if side == taker else DEFENDERS_SPOT, 0.0)


## Whether [param point] is on the pitch or in a goal.
static func contains(point: Vector3) -> bool:
	return absf(point.x) < HALF_WIDTH and absf(point.z) < HALF_LENGTH + GOAL.z and point.y > -1.0


## The corners of the boards on the ground, from a post of side 0's goal to one of the other's.
static func boards() -> Array[Vector3]:
	return [
		Vector3(GOAL.x / 2.0, 0.0, -HALF_LENGTH),
		Vector3(HALF_WIDTH - CORNER, 0.0, -HALF_LENGTH),
		Vector3(HALF_WIDTH, 0.0, CORNER - HALF_LENGTH),
		Vector3(HALF_WIDTH, 0.0, HALF_LENGTH - CORNER),
		Vector3(HALF_WIDTH - CORNER, 0.0, HALF_LENGTH),
		Vector3(GOAL.x / 2.0, 0.0, HALF_LENGTH),
	]


## A new body with the walls, the goals and a roof, and nothing to draw.
static func walls() -> StaticBody3D:
	var body := StaticBody3D.new()
	body.name = "Walls"
	var corners := boards()
	for side in 2:
		var turn := turn_for(side)
		for index in corners.size() - 1:
			_add_wall(body, turn * corners[index], turn * corners[index + 1], 0.0)
		var right := corners[0]
		var left := right * Vector3(-1, 1, 1)
		var back := Vector3.FORWARD * GOAL.z
		_add_wall(body, turn * left, turn * right, GOAL.y)
		_add_wall(body, turn * left, turn * (left + back), 0.0)
		_add_wall(body, turn * (left + back), turn * (right + back), 0.0)
		_add_wall(body, turn * (right + back), turn * right, 0.0)
	var roof := Props.box_shape(Vector3(HALF_WIDTH, 1.0, HALF_LENGTH + GOAL.z) * 2.0)
	roof.position.y = WALL_HEIGHT + 1.0
	body.add_child(roof)
	return body


## A wall from [param bottom] up to the roof. Seen from the pitch, it runs from left to right.
static func _add_wall(body: StaticBody3D, from: Vector3, to: Vector3, bottom: float) -> void:
	var size := Vector3(from.distance_to(to), WALL_HEIGHT - bottom, WALL_DEPTH)
	var outwards := Vector3.UP.cross(from.direction_to(to))
	var wall := Props.box_shape(size)
	wall.basis = Basis.looking_at(outwards)
	wall.position = (from + to + outwards * WALL_DEPTH) / 2.0 + Vector3.UP * (bottom + size.y / 2.0)
	body.add_child(wall)
