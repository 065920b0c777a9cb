extends Node3D
## Draws the [VehicleBody3D] that is its parent. The same code runs on authority and replica.

const Bodywork := preload("bodywork.gd")
const NameTag := preload("name_tag.gd")
const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")

const TYRE_WIDTHS: Dictionary[String, float] = {"truck": 0.34, "bike": 0.15}
const CAR_TYRE_WIDTH := 0.24
const UNLIT := Color(0.55, 0.55, 0.55)

var _preset: String
var _tail_light: StandardMaterial3D
## Each wheel that is drawn, by the wheel that it follows.
var _wheels: Dictionary[VehicleWheel3D, Node3D] = {}

@onready var _body: VehicleBody3D = get_parent()


func _init(preset: String, size: Vector3, paint: Color) -> void:
	_preset = preset
	var bodywork := Bodywork.new(preset, paint)
	var tail_lights := bodywork.tail_lights.instance(1.0, false)
	_tail_light = tail_lights.mesh.surface_get_material(0)
	var headlights := bodywork.headlights.instance(1.0, false)
	for part: Node3D in [bodywork.body.instance(0.35), headlights, tail_lights]:
		part.position.y = -size.y / 2.0 - Props.CLEARANCE
		add_child(part)
	add_child(NameTag.new(size.y / 2.0 + 0.8))


func _ready() -> void:
	for wheel: VehicleWheel3D in _body.find_children("*", "VehicleWheel3D", false, false):
		# The kit's bike stands on four wheels. One of each pair is drawn, in the middle.
		if _preset != "bike" or wheel.position.x > 0.0:
			var width: float = TYRE_WIDTHS.get(_preset, CAR_TYRE_WIDTH)
			_wheels[wheel] = Bodywork.wheel(wheel.wheel_radius, width)
			add_child(_wheels[wheel])


func _physics_process(_delta: float) -> void:
	_tail_light.albedo_color = Color.WHITE if _body.brake > 0.5 else UNLIT
	for wheel in _wheels:
		_wheels[wheel].transform = wheel.transform
		if _preset == "bike":
			_wheels[wheel].position.x = 0.0
