extends RefCounted
## A closed race track: its line, the speeds to drive it at, and its surface.
##
## A place on it is two distances in metres: along the middle line from the start, and aside from
## that line to the right. The start is at the origin, and faces +Z.

enum Surface { ROAD, KERB, VERGE, WALL }

const KitProps := preload("props.gd")

## The oval is banked and taken flat out. The road has bends both ways, hills, and braking.
const KINDS: Array[String] = ["oval", "road"]
## Half a lap, which turns by 180° and so closes when it is laid twice. Each piece is its length,
## its turn to the left in degrees, the slope of its banking, and its speed in m/s.
const HALF_LAPS: Dictionary[String, Array] = {
	"oval": [Vector4(100, 0, 0, 31), Vector4(80 * PI, 180, 0.2, 31)],
	"road":
	[
		Vector4(130, 0, 0, 31),
		Vector4(85, 110, 0.06, 18),
		Vector4(30, 0, 0, 31),
		Vector4(85, -70, -0.04, 22),
		Vector4(70, 0, 0, 31),
		Vector4(135, 140, 0.08, 21),
	],
}
## From a valley to a crest, in metres.
const HILL_HEIGHTS: Dictionary[String, float] = {"oval": 0.0, "road": 5.0}
const HILLS_A_LAP := 5
## The cross-section from left to right. Each point is its distance aside, its height, and the
## surface from there to the next.
const SECTION: Array[Vector3] = [
	Vector3(-10, 2, Surface.WALL),
	Vector3(-10, 0, Surface.VERGE),
	Vector3(-3, 0, Surface.KERB),
	Vector3(-2.2, 0.06, Surface.KERB),
	Vector3(-1.6, 0, Surface.ROAD),
	Vector3(3, 0, Surface.ROAD),
	Vector3(9, 0, Surface.WALL),
	Vector3(9, 2, Surface.WALL),
]
## At every other station a kerb has only this share of its height, which makes it rumble.
const KERB_DIP := 1.0 / 3.0
## Banking tilts the track about this distance aside.
const HINGE := -3.0
## The share of a bend over which its banking rises, and again falls.
const BANK_EASE := 0.22
## Stations are the cross-sections that the track is made of, about this far apart.
const SPACING := 2.0
## The deceleration before a bend, in m/s².
const BRAKING := 5.0

## A lap, in metres.
var length := 0.0
## The factor on its cross-section.
var width_scale: float

var _step: float
var _middles := PackedVector3Array()
## To the right, and level.
var _sides := PackedVector3Array()
var _banks := PackedFloat32Array()
var _speeds := PackedFloat32Array()
## The nearest station to each square of ground that was asked about.
var _nearest: Dictionary[Vector2i, int] = {}


## [param along_scale] stretches its layout, and [param across_scale] its cross-section.
func _init(kind: String = "oval", along_scale: float = 1.0, across_scale: float = 1.0) -> void:
	assert(kind in KINDS, "Use one of KINDS.")
	width_scale = across_scale
	_lay_out(HALF_LAPS[kind], HILL_HEIGHTS[kind])
	_brake_for_bends()
	length *= along_scale
	_step *= along_scale
	for station in _middles.size():
		_middles[station] *= along_scale


## The point of the surface at a place, leaving kerbs aside.
func point(along: float, aside: float) -> Vector3:
	var at := fposmod(along, length) / _step
	var station := int(at)
	return _point_at(station, aside).lerp(_point_at(station + 1, aside), at - station)


## The same, with +Z along the track and +Y out of its surface.
func pose(along: float, aside: float) -> Transform3D:
	var here := point(along, aside)
	var ahead := point(along + _step, aside) - point(along - _step, aside)
	var up := (point(along, aside + 1.0) - here).cross(ahead)
	return Transform3D(Basis.looking_at(ahead, up, true), here)


## The place of [param position]: along, and aside.
func place(position: Vector3) -> Vector2:
	var square := Vector2i((Vector2(position.x, position.z) / _step / 2.0).round())
	if square not in _nearest:
		_nearest[square] = _find_station(Vector2(square) * _step * 2.0)
	var station := _nearest[square]
	var offset := position - _middles[station]
	var side := _sides[station]
	var along := station * _step + offset.dot(Vector3.UP.cross(side))
	return Vector2(fposmod(along, length), offset.dot(side))


## The speed at which the standard racer takes that part of the unscaled track, in m/s.
func speed_at(along: float) -> float:
	return _speeds[int(fposmod(along, length) / _step) % _speeds.size()]


## The triangles of one kind of surface, clockwise as seen from the track.
func faces(surface: Surface) -> PackedVector3Array:
	var corners := PackedVector3Array()
	for station in _middles.size():
		for strip in SECTION.size() - 1:
			if int(SECTION[strip].z) == surface:
				var left := _corner(station, strip)
				var right := _corner(station, strip + 1)
				var next_left := _corner(station + 1, strip)
				var next_right := _corner(station + 1, strip + 1)
				corners.append_array([left, next_left, right, right, next_left, next_right])
	return corners


## A new body to drive on, with nothing to draw.
func body() -> StaticBody3D:
	var corners := PackedVector3Array()
	for surface: Surface in Surface.values():
		corners += faces(surface)
	var ground := KitProps.surface(corners)
	ground.name = "Ground"
	return ground


func _lay_out(pieces: Array, hill_height: float) -> void:
	for piece: Vector4 in pieces:
		length += piece.x * 2.0
	var count := roundi(length / SPACING / 2.0) * 2
	_step = length / count
	var middle := Vector3.ZERO
	var heading := 0.0
	var piece_start := 0.0
	for piece: Vector4 in pieces + pieces:
		var turn := deg_to_rad(piece.y)
		while _middles.size() < count and _middles.size() * _step < piece_start + piece.x:
			var along := _middles.size() * _step
			var share := (along - piece_start) / piece.x
			var hill := hill_height * pow(sin(PI * HILLS_A_LAP * along / length), 2.0)
			_middles.append(middle + _chord(heading, piece.x * share, turn * share))
			_middles[-1].y = hill
			_sides.append(Vector3.LEFT.rotated(Vector3.UP, heading + turn * share))
			_banks.append(piece.z * smoothstep(0.0, BANK_EASE, minf(share, 1.0 - share)))
			_speeds.append(piece.w)
		middle += _chord(heading, piece.x, turn)
		heading += turn
		piece_start += piece.x


func _brake_for_bends() -> void:
	var count := _speeds.size()
	for back in range(count * 2, 0, -1):
		var reachable := sqrt(pow(_speeds[back % count], 2.0) + 2.0 * BRAKING * _step)
		_speeds[(back - 1) % count] = minf(_speeds[(back - 1) % count], reachable)


func _point_at(station: int, aside: float) -> Vector3:
	var at := station % _middles.size()
	return (
		_middles[at] + _sides[at] * aside + Vector3.UP * (aside - HINGE * width_scale) * _banks[at]
	)


func _corner(station: int, index: int) -> Vector3:
	var height := SECTION[index].y
	if int(SECTION[index].z) == Surface.KERB and station % 2 == 0:
		height *= KERB_DIP
	return _point_at(station, SECTION[index].x * width_scale) + Vector3.UP * height * width_scale


func _find_station(spot: Vector2) -> int:
	var best := 0
	var least := INF
	for station in _middles.size():
		var distance := spot.distance_squared_to(Vector2(_middles[station].x, _middles[station].z))
		if distance < least:
			least = distance
			best = station
	return best


## From the start of an arc to its end.
static func _chord(heading: float, arc: float, turn: float) -> Vector3:
	var span := arc if is_zero_approx(turn) else arc * sin(turn / 2.0) / (turn / 2.0)
	return Vector3.BACK.rotated(Vector3.UP, heading + turn / 2.0) * span
