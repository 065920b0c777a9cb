extends "../looks/landscape.gd"
## The landscape with the pitch, its goals and two stands drawn in it.

const Paints := preload("../looks/paints.gd")
const Pitch := preload("pitch.gd")

const PAVED_RADIUS := 50.0
const TURF: Array[Color] = [Color("3f8a3a"), Color("4a9742")]
const STRIPES := 12
const CHALK := Color("f0f0ea")
const CONCRETE := Color("8f929a")
## All in metres.
const TURF_HEIGHT := 0.008
const LINE_WIDTH := 0.22
const CENTRE_CIRCLE := 7.0
const PENALTY_AREA := Vector2(12.0, 11.0)
const BOARD_HEIGHT := 1.3
const NET_MESH := 0.75
const TIERS := 5


func _init() -> void:
	super(PAVED_RADIUS)
	var turf := MeshBuilder.new()
	_add_turf(turf)
	_add_flat(turf.instance(1.0))
	for side in 2:
		var half := Node3D.new()
		half.transform = Pitch.turn_for(side)
		var lines := MeshBuilder.new()
		_add_lines(lines)
		_add_flat(lines.instance(1.0), half)
		var fittings := MeshBuilder.new()
		_add_boards(fittings, side)
		_add_goal(fittings, Paints.COLOURS[side])
		_add_stand(fittings)
		_add_flat(fittings.instance(), half)
		add_child(half)


## The walls are drawn as low boards, so that the camera can look over them.
func paint_obstacles(_world: Node) -> void:
	pass


func _add_flat(part: MeshInstance3D, parent: Node = self) -> void:
	part.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	parent.add_child(part)


func _add_turf(builder: MeshBuilder) -> void:
	var length := (Pitch.HALF_LENGTH + Pitch.GOAL.z + 1.0) * 2.0
	var stripe := Vector3(Pitch.HALF_WIDTH * 2.0 + 4.0, TURF_HEIGHT * 2.0, length / STRIPES)
	for index in STRIPES:
		builder.box(
			stripe, Vector3.BACK * (stripe.z * (index + 0.5) - length / 2.0), TURF[index % 2]
		)


## The markings of the half at -Z.
func _add_lines(builder: MeshBuilder) -> void:
	var end := -Pitch.HALF_LENGTH
	var area := Vector3(PENALTY_AREA.x, 0.0, end + PENALTY_AREA.y)
	var mirror := Vector3(-1, 1, 1)
	_add_line(builder, Vector3.ZERO, Vector3.RIGHT * Pitch.HALF_WIDTH)
	_add_line(builder, Vector3(-area.x, 0.0, end), Vector3(area.x, 0.0, end))
	_add_line(builder, area * mirror, area)
	for corner: Vector3 in [area, area * mirror]:
		_add_line(builder, corner, Vector3(corner.x, 0.0, end))
	var point := Vector3.RIGHT * CENTRE_CIRCLE
	for _piece in 20:
		var next := point.rotated(Vector3.UP, PI / 20.0)
		_add_line(builder, point, next)
		point = next


func _add_line(builder: MeshBuilder, from: Vector3, to: Vector3) -> void:
	_add_strip(builder, from, to, Vector2(LINE_WIDTH, TURF_HEIGHT * 3.0), CHALK)


## A box on the ground between two points, whose [param section] is its width and height.
func _add_strip(
	builder: MeshBuilder, from: Vector3, to: Vector3, section: Vector2, colour: Color
) -> void:
	var strip := BoxMesh.new()
	strip.size = Vector3(section.x, section.y, from.distance_to(to))
	var middle := (from + to + Vector3.UP * section.y) / 2.0
	builder.add(strip, Transform3D(Basis.looking_at(to - from), middle), colour)


## The boards along one side, in panels of white and of the colour of the nearer goal.
func _add_boards(builder: MeshBuilder, side: int) -> void:
	var corners := Pitch.boards()
	var is_white := false
	for index in corners.size() - 1:
		var along := corners[index + 1] - corners[index]
		var outwards := Vector3.UP.cross(along.normalized()) * 0.15
		var panels := roundi(along.length() / 4.2)
		for panel in panels:
			var from := corners[index] + outwards + along * panel / panels
			var to := from + along / panels
			var paint := Paints.COLOURS[side if from.z + to.z < 0.0 else 1 - side]
			_add_strip(builder, from, to, Vector2(0.3, BOARD_HEIGHT), CHALK if is_white else paint)
			is_white = not is_white


func _add_goal(builder: MeshBuilder, paint: Color) -> void:
	var goal := Pitch.GOAL
	var foot := Vector3(goal.x / 2.0, 0.0, -Pitch.HALF_LENGTH)
	var up := Vector3.UP * goal.y
	var back := Vector3.FORWARD * goal.z
	var across := Vector3.LEFT * goal.x
	for depth: Vector3 in [Vector3.ZERO, back]:
		var thickness := 0.2 if depth else 0.45
		builder.bar_pair(foot + depth, foot + depth + up, thickness, paint)
		builder.bar(foot + depth + up, foot + depth + up + across, thickness, paint)
	builder.bar_pair(foot + up, foot + up + back, 0.2, paint)
	_add_net(builder, foot, back, up)
	_add_net(builder, foot + across, back, up)
	_add_net(builder, foot + back, across, up)
	_add_net(builder, foot + up, across, back)


## Cords over the rectangle that has a [param corner] and two edges.
func _add_net(builder: MeshBuilder, corner: Vector3, one: Vector3, other: Vector3) -> void:
	for edges: Array in [[one, other], [other, one]]:
		var spread: Vector3 = edges[0]
		var cords := roundi(spread.length() / NET_MESH)
		for cord in range(1, cords):
			var from := corner + spread * cord / cords
			builder.bar(from, from + edges[1], 0.04, CHALK)


## A low stand along the side at +X, with its crowd.
func _add_stand(builder: MeshBuilder) -> void:
	var half_length := Pitch.HALF_LENGTH - Pitch.CORNER
	for tier in TIERS:
		var top := Vector3(Pitch.HALF_WIDTH + 4.0 + tier * 1.3, 0.8 + tier * 0.6, 0.0)
		var step := Vector3(1.3, top.y, half_length * 2.0 + 2.0)
		builder.box(step, top + Vector3.DOWN * top.y / 2.0, CONCRETE.darkened(tier % 2 * 0.12))
		for seat in range(-int(half_length), int(half_length) + 1):
			if _random.randf() < 0.7:
				var spot := top + Vector3.BACK * (seat + _random.randf_range(-0.2, 0.2))
				var shirt := Paints.COLOURS[_random.randi() % 2].lightened(_random.randf() * 0.5)
				builder.box(Vector3(0.35, 0.7, 0.55), spot + Vector3.UP * 0.35, shirt)
				builder.box(Vector3.ONE * 0.3, spot + Vector3.UP * 0.88, Color("c9966e"))
