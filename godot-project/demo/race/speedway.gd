extends "../looks/landscape.gd"
## The landscape with one of the test kit's circuits drawn in it.

const Circuit := preload("res://addons/vehicle_replica/test_kit/circuit.gd")

## Each surface has stripes of two colours, which show the speed.
const STRIPES: Dictionary[Circuit.Surface, Array] = {
	Circuit.Surface.ROAD: [Color("4d4f54"), Color("505257")],
	Circuit.Surface.KERB: [Color("c8322b"), Color("e6e6e0")],
	Circuit.Surface.VERGE: [Color("5c8540"), Color("628c45")],
	Circuit.Surface.WALL: [Color("d9d9d4"), Color("3a6ea8")],
}
## The length of a stripe, in the circuit's stations.
const STRIPE_LENGTHS: Dictionary[Circuit.Surface, int] = {
	Circuit.Surface.ROAD: 4,
	Circuit.Surface.KERB: 1,
	Circuit.Surface.VERGE: 4,
	Circuit.Surface.WALL: 4
}
const PAINT := Color("e0e0d6")
const CONCRETE := Color("a8a69c")
## How far aside the dashed line lies, in metres.
const DASHES := 3.7
## The side of a square of the chequered line, in metres.
const CHEQUER := 0.5
const DARK_PAINT := Color("17181c")
const GANTRY_HEIGHT := 6.0

var _circuit: Circuit
## From the circuit's origin to the landscape's: its middle, at the level of its lowest point.
var _middle: Vector3


## [param line] is how far along the circuit the finish is, in metres.
func _init(circuit: Circuit, line: float) -> void:
	_circuit = circuit
	var corners := circuit.faces(Circuit.Surface.WALL)
	var box := AABB(corners[0], Vector3.ZERO)
	for corner in corners:
		box = box.expand(corner)
	_middle = box.get_center()
	_middle.y = box.position.y - 0.1
	super(0.0)
	position = _middle
	var builder := MeshBuilder.new()
	for surface in STRIPES:
		_add_surface(builder, surface)
	_add_outsides(builder, corners)
	_add_lines(builder)
	_add_finish(builder, line)
	var track := builder.instance()
	track.position = -_middle
	track.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	add_child(track)


## Adds a chequered strip that begins at [param place], and reaches [param reach] to either side.
static func add_chequers(builder: MeshBuilder, place: Transform3D, reach: float) -> void:
	var square := BoxMesh.new()
	square.size = Vector3(CHEQUER, 0.04, CHEQUER)
	var columns := roundi(reach / CHEQUER)
	for column in range(-columns, columns):
		for row in 3:
			var offset := Vector3(column + 0.5, 0.0, row + 0.5) * CHEQUER
			var colour := DARK_PAINT if (column + row) % 2 else PAINT
			builder.add(square, place.translated_local(offset), colour)


func _spot_for_tree() -> Vector2:
	var spot := super()
	var aside := _circuit.place(_middle + Vector3(spot.x, 0, spot.y)).y
	return spot if absf(aside) > VERGE else _spot_for_tree()


func _add_surface(builder: MeshBuilder, surface: Circuit.Surface) -> void:
	var corners := _circuit.faces(surface)
	var stations := _circuit.length / Circuit.SPACING
	var stripe := roundi(corners.size() / stations) * STRIPE_LENGTHS[surface]
	for index in ceili(corners.size() / float(stripe)):
		var colour: Color = STRIPES[surface][index % 2]
		builder.faces(corners.slice(index * stripe, (index + 1) * stripe), colour)


## The backs of the [param walls], which reach down to the ground.
func _add_outsides(builder: MeshBuilder, walls: PackedVector3Array) -> void:
	var backs := walls.duplicate()
	backs.reverse()
	for first in range(0, backs.size(), 3):
		var top := maxf(backs[first].y, maxf(backs[first + 1].y, backs[first + 2].y))
		for index in range(first, first + 3):
			if backs[index].y < top - Circuit.SECTION[0].y / 2.0:
				backs[index].y = _middle.y
	builder.faces(backs, CONCRETE)


func _add_lines(builder: MeshBuilder) -> void:
	var dash := BoxMesh.new()
	dash.size = Vector3(0.15, 0.04, 3.0)
	for along in range(6, int(_circuit.length), 9):
		builder.add(dash, _circuit.pose(along, DASHES), PAINT)


## The line on the road, and a chequered gantry over it.
func _add_finish(builder: MeshBuilder, line: float) -> void:
	var left := Circuit.SECTION[0].x
	var right := Circuit.SECTION[-1].x
	var middle := _circuit.pose(line, (left + right) / 2.0)
	add_chequers(builder, middle, (right - left) / 2.0)
	var sign_place := middle.translated(Vector3.UP * GANTRY_HEIGHT)
	add_chequers(builder, sign_place.rotated_local(Vector3.RIGHT, -PI / 2.0), (right - left) / 2.0)
	for aside: float in [left - 0.2, right + 0.2]:
		var post := Vector3(0.5, GANTRY_HEIGHT + 3.0 * CHEQUER, 0.5)
		builder.box(post, _circuit.point(line, aside) + Vector3.UP * post.y / 2.0, CONCRETE)
