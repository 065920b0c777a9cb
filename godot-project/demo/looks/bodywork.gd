extends RefCounted
## The vehicles' shapes, in the test kit's sizes. They face +Z, and the ground is at y = 0.

const MeshBuilder := preload("mesh_builder.gd")

const TRIM := Color("1b1d22")
const GLASS := Color("1c2f45")
const METAL := Color("b9bec6")
const WHITE := Color("ecebe6")
const HEADLIGHT := Color("fff6d0")
const TAIL_LIGHT := Color("ff2a1c")

var body := MeshBuilder.new()
var headlights := MeshBuilder.new()
var tail_lights := MeshBuilder.new()


func _init(preset: String, paint: Color) -> void:
	match preset:
		"truck":
			_truck(paint)
		"bike":
			_bike(paint)
		_:
			_car(paint)


## A wheel on an axle along x, with spokes that show it turning.
static func wheel(radius: float, width: float) -> MeshInstance3D:
	var parts := MeshBuilder.new()
	var on_its_side := Transform3D(Basis(Vector3.BACK, PI / 2.0))
	parts.cylinder(radius, width, on_its_side, TRIM)
	parts.cylinder(radius * 0.68, width + 0.01, on_its_side, METAL)
	parts.cylinder(radius * 0.6, width + 0.02, on_its_side, TRIM)
	var spoke := BoxMesh.new()
	spoke.size = Vector3(width + 0.04, radius * 0.64, 0.06)
	var upright := Transform3D(Basis(), Vector3.UP * radius * 0.32)
	for index in 5:
		parts.add(spoke, upright.rotated(Vector3.RIGHT, TAU * index / 5.0), METAL)
	return parts.instance()


func _car(paint: Color) -> void:
	var side: Array[Vector3] = [Vector3(0.89, 0.26, -2.0)]
	side.append_array(_arch(0.89, -1.344) + _arch(0.89, 1.344))
	side.append_array([Vector3(0.89, 0.26, 2.05), Vector3(0.89, 0.62, 2.08)])
	side.append_array([Vector3(0.89, 0.82, 1.5), Vector3(0.89, 0.84, -2.08)])
	body.hull(side, paint)
	var deck: Array[Vector3] = [Vector3(0.89, 0.62, 2.08), Vector3(0.78, 0.76, 2.0)]
	deck.append_array([Vector3(0.8, 0.88, 1.5), Vector3(0.8, 0.95, 0.9)])
	deck.append_array([Vector3(0.8, 0.97, -2.0), Vector3(0.89, 0.84, -2.08)])
	deck.append(Vector3(0.89, 0.82, 1.5))
	body.hull(deck, paint)
	var cabin: Array[Vector3] = [Vector3(0.76, 0.94, 0.95), Vector3(0.6, 1.36, 0.25)]
	cabin.append_array([Vector3(0.6, 1.36, -0.8), Vector3(0.76, 0.96, -1.55)])
	body.hull(cabin, GLASS)
	body.bar_pair(cabin[0], cabin[1], 0.07, paint)
	body.bar_pair(cabin[3], cabin[2], 0.1, paint)
	body.bar_pair(Vector3(0.75, 0.95, -0.35), Vector3(0.59, 1.36, -0.35), 0.07, paint)
	body.box(Vector3(1.28, 0.05, 1.14), Vector3(0, 1.375, -0.28), paint)
	body.box_pair(Vector3(0.16, 0.01, 1.14), Vector3(0.13, 1.4, -0.28), WHITE)
	body.box(Vector3(1.3, 0.5, 3.7), Vector3(0, 0.5, 0), TRIM)
	body.box(Vector3(1.82, 0.1, 1.8), Vector3(0, 0.28, 0), TRIM)
	body.box(Vector3(1.82, 0.16, 0.25), Vector3(0, 0.32, 1.99), TRIM)
	body.box(Vector3(1.82, 0.2, 0.25), Vector3(0, 0.35, -1.99), TRIM)
	body.box(Vector3(0.7, 0.14, 0.06), Vector3(0, 0.54, 2.07), TRIM)
	body.box(Vector3(0.46, 0.13, 0.06), Vector3(0, 0.57, -2.04), WHITE)
	body.box_pair(Vector3(0.18, 0.1, 0.08), Vector3(0.88, 1.02, 0.62), paint)
	body.box_pair(Vector3(0.05, 0.16, 0.12), Vector3(0.55, 1.03, -1.9), TRIM)
	body.box(Vector3(1.66, 0.04, 0.28), Vector3(0, 1.12, -1.94), TRIM)
	headlights.box_pair(Vector3(0.4, 0.13, 0.12), Vector3(0.63, 0.57, 2.04), HEADLIGHT)
	tail_lights.box_pair(Vector3(0.5, 0.13, 0.12), Vector3(0.65, 0.74, -2.04), TAIL_LIGHT)


func _truck(paint: Color) -> void:
	var cab: Array[Vector3] = [Vector3(1.16, 0.42, 1.4)]
	cab.append_array(_arch(1.16, 2.24))
	cab.append_array([Vector3(1.16, 0.42, 3.45), Vector3(1.16, 1.45, 3.45)])
	cab.append(Vector3(1.16, 1.45, 1.4))
	body.hull(cab, paint)
	var windows: Array[Vector3] = [Vector3(1.12, 1.45, 3.4), Vector3(1.05, 2.15, 3.1)]
	windows.append_array([Vector3(1.05, 2.15, 2.0), Vector3(1.12, 1.45, 2.0)])
	body.hull(windows, GLASS)
	body.bar_pair(windows[0], windows[1], 0.1, paint)
	body.box(Vector3(2.3, 0.7, 0.7), Vector3(0, 1.8, 1.75), paint)
	body.box(Vector3(2.3, 0.12, 1.8), Vector3(0, 2.2, 2.3), paint)
	body.box(Vector3(2.4, 1.8, 4.75), Vector3(0, 1.75, -1.12), WHITE)
	body.box(Vector3(2.42, 0.35, 4.77), Vector3(0, 1.4, -1.12), paint)
	body.box(Vector3(0.04, 1.7, 0.04), Vector3(0, 1.75, -3.5), TRIM)
	body.box(Vector3(1.7, 0.5, 6.8), Vector3(0, 0.6, 0), TRIM)
	body.box(Vector3(2.3, 0.4, 2.2), Vector3(0, 0.58, -0.2), METAL)
	body.box(Vector3(2.4, 0.28, 0.3), Vector3(0, 0.46, 3.36), TRIM)
	body.box(Vector3(2.3, 0.26, 0.15), Vector3(0, 0.66, -3.4), TRIM)
	body.box(Vector3(1.2, 0.55, 0.06), Vector3(0, 1.0, 3.46), TRIM)
	body.box_pair(Vector3(0.16, 0.36, 0.08), Vector3(1.28, 1.7, 3.1), TRIM)
	headlights.box_pair(Vector3(0.34, 0.22, 0.08), Vector3(0.9, 0.85, 3.46), HEADLIGHT)
	tail_lights.box_pair(Vector3(0.4, 0.15, 0.08), Vector3(0.9, 0.66, -3.47), TAIL_LIGHT)


func _bike(paint: Color) -> void:
	var fairing: Array[Vector3] = [Vector3(0.16, 0.55, 0.25), Vector3(0.1, 0.82, 0.85)]
	fairing.append_array([Vector3(0.14, 1.02, 0.55), Vector3(0.2, 0.98, 0.1)])
	fairing.append_array([Vector3(0.16, 0.82, -0.15), Vector3(0.08, 0.98, -0.98)])
	fairing.append_array([Vector3(0.08, 0.86, -0.98), Vector3(0.16, 0.58, -0.25)])
	body.hull(fairing, paint)
	body.box(Vector3(0.34, 0.34, 0.55), Vector3(0, 0.42, 0), TRIM)
	body.bar_pair(Vector3(0.11, 0.35, 0.672), Vector3(0.11, 1.05, 0.42), 0.05, METAL)
	body.bar_pair(Vector3(0.16, 0.32, -0.1), Vector3(0.16, 0.5, -0.9), 0.08, METAL)
	body.box(Vector3(0.72, 0.04, 0.04), Vector3(0, 1.08, 0.42), TRIM)
	# The rider.
	body.bar(Vector3(0, 0.9, -0.35), Vector3(0, 1.38, -0.02), 0.32, GLASS)
	body.bar_pair(Vector3(0.19, 1.34, -0.04), Vector3(0.31, 1.1, 0.42), 0.1, GLASS)
	body.bar_pair(Vector3(0.14, 0.95, -0.35), Vector3(0.27, 0.8, 0.1), 0.15, GLASS)
	body.bar_pair(Vector3(0.27, 0.8, 0.1), Vector3(0.25, 0.38, -0.15), 0.12, GLASS)
	body.ball(0.17, Vector3(0, 1.56, 0.08), WHITE)
	body.box(Vector3(0.22, 0.09, 0.1), Vector3(0, 1.57, 0.21), TRIM)
	headlights.box(Vector3(0.16, 0.1, 0.1), Vector3(0, 0.86, 0.82), HEADLIGHT)
	tail_lights.box(Vector3(0.16, 0.08, 0.06), Vector3(0, 0.92, -1.0), TAIL_LIGHT)


## The part of an outline that goes over a wheel, from back to front.
func _arch(half_width: float, axle: float) -> Array[Vector3]:
	var points: Array[Vector3] = []
	for step in 9:
		var angle := lerpf(-0.15, PI + 0.15, step / 8.0)
		points.append(Vector3(half_width, 0.33 + 0.43 * sin(angle), axle - 0.43 * cos(angle)))
	return points
