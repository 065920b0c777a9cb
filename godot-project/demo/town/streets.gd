extends RefCounted
## The town: two oblong ring roads, one across the other, and the blocks between them.

const MeshBuilder := preload("../looks/mesh_builder.gd")
const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")
const CARS: Array[PackedScene] = [
	preload("grey_car.tscn"), preload("white_car.tscn"), preload("dark_car.tscn")
]

## From the middle of the town to the middles of its inner and outer streets, in metres.
const INNER := 35.0
const OUTER := 105.0
const RADIUS := 150.0
const BLOCK := 52.0
## From the middle of a street to each lane, and the radius of its corners.
const LANE := 2.6
const CORNER := 12.0
const WALLS: Array[Color] = [Color("c9b79c"), Color("b5705a"), Color("9fb0bd"), Color("d8d2c4")]


## The town's nodes, as a scenario's scenery.
static func scenery() -> Array[Callable]:
	return [blocks, traffic]


static func traffic() -> VehicleTraffic:
	var node := VehicleTraffic.new()
	node.name = "Traffic"
	node.sight_radius = 100.0
	for half: Vector2 in [Vector2(INNER, OUTER), Vector2(OUTER, INNER)]:
		node.add_child(_lane(half, 1.0))
		node.add_child(_lane(half, -1.0))
	return node


static func blocks() -> Node3D:
	var town := Node3D.new()
	var looks := MeshBuilder.new()
	for index in 9:
		var middle := Vector3(index % 3 - 1, 0, floori(index / 3.0) - 1) * (INNER * 2.0)
		looks.box(Vector3(BLOCK + 3.0, 0.06, BLOCK + 3.0), middle, Color("9a9a96"))
		town.add_child(Props.block(Vector3(BLOCK, 12.0, BLOCK), Transform3D(Basis(), middle)))
		for quarter in 4:
			var aside := Vector3(BLOCK, 0, BLOCK).rotated(Vector3.UP, quarter * PI / 2.0) / 4.0
			_house(looks, middle + aside, hash([index, quarter]))
	for turn: float in [0.0, PI / 2.0, PI, -PI / 2.0]:
		_centre_lines(looks, Basis(Vector3.UP, turn))
	town.add_child(looks.instance())
	return town


## The middles of the streets, for finding a way.
static func map() -> AStar3D:
	var ways := AStar3D.new()
	for side in 4:
		var corners: Array[Vector3] = [
			Vector3(INNER, 0, INNER), Vector3(INNER, 0, OUTER - 3.0), Vector3(OUTER - 3.0, 0, INNER)
		]
		for index in 3:
			ways.add_point(side * 3 + index, corners[index].rotated(Vector3.UP, side * PI / 2.0))
	for first in range(0, 12, 3):
		for pair: Vector2i in [Vector2i(0, 1), Vector2i(0, 2), Vector2i(0, 3), Vector2i(2, 4)]:
			ways.connect_points(first + pair.x, (first + pair.y) % 12)
	return ways


## The host's [member VehicleNetwork.teleport_validator].
static func allows_reset(_peer: int, _replica: VehicleReplica, to: Transform3D) -> bool:
	return to.origin.length() < RADIUS


## A ring of this [param half] size, on the right of the street, in the [param sense] 1 or -1.
static func _lane(half: Vector2, sense: float) -> TrafficLane:
	var lane := TrafficLane.new()
	lane.curve = Curve3D.new()
	lane.curve.closed = true
	lane.vehicle_scenes.assign(CARS)
	var size := Vector3(half.x, 0, half.y) + Vector3(LANE, 0, LANE) * sense
	var radius := CORNER + LANE * sense
	var corner := size * Vector3(-sense, 0, -1)
	var way := Vector3.BACK
	for length: float in [size.z * 2.0, size.x * 2.0, size.z * 2.0, size.x * 2.0]:
		lane.curve.add_point(corner + way * radius, way * radius * -0.55)
		lane.curve.add_point(corner + way * (length - radius), Vector3.ZERO, way * radius * 0.55)
		corner += way * length
		way = Vector3(way.z, 0, -way.x) * sense
	return lane


static func _house(looks: MeshBuilder, place: Vector3, luck: int) -> void:
	var storeys := 2 + luck % 3
	var size := Vector3(BLOCK / 2.0, storeys * 3.0 + 1.0, BLOCK / 2.0)
	looks.box(size, place + Vector3.UP * size.y / 2.0, WALLS[(luck >> 4) % WALLS.size()])
	for storey in storeys:
		var middle := place + Vector3.UP * (storey * 3.0 + 2.0)
		looks.box(Vector3(size.x + 0.1, 1.2, size.z - 3.0), middle, Color("2c3f55"))
		looks.box(Vector3(size.x - 3.0, 1.2, size.z + 0.1), middle, Color("2c3f55"))


static func _centre_lines(looks: MeshBuilder, turn: Basis) -> void:
	var dash := BoxMesh.new()
	dash.size = Vector3(0.15, 0.02, 3.0)
	for along in range(-90, 91, 6):
		if absf(absf(along) - INNER) > 9.0:
			looks.add(dash, Transform3D(turn, turn * Vector3(INNER, 0, along)), Color.WHITE)
		if absf(along) < INNER - CORNER:
			looks.add(dash, Transform3D(turn, turn * Vector3(OUTER, 0, along)), Color.WHITE)
