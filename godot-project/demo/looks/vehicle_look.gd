extends Node3D
## Draws the [VehicleBody3D] that is its parent. The same code runs on authority and replica.

const Bodywork := preload("bodywork.gd")
const NameTag := preload("name_tag.gd")
const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")
const WheelLook := preload("wheel_look.gd")

const TYRE_WIDTHS: Dictionary[String, float] = {"truck": 0.34, "bike": 0.15}
const CAR_TYRE_WIDTH := 0.24
const UNLIT := Color(0.55, 0.55, 0.55)

## The wheels that are drawn.
var wheels: Array[WheelLook] = []
var name_tag: NameTag

var _replica: VehicleReplica
var _preset: String
var _tail_light: StandardMaterial3D

@onready var _body: VehicleBody3D = get_parent()


func _init(replica: VehicleReplica, preset: String, size: Vector3, paint: Color) -> void:
	name = "Look"
	_replica = replica
	_preset = preset
	var bodywork := Bodywork.new(preset, paint)
	var tail_lights := bodywork.tail_lights.instance(1.0, false)
	_tail_light = tail_lights.mesh.surface_get_material(0)
	var headlights := bodywork.headlights.instance(1.0, false)
	for part: Node3D in [bodywork.body.instance(0.35), headlights, tail_lights]:
		part.position.y = -size.y / 2.0 - Props.CLEARANCE
		add_child(part)
	name_tag = NameTag.new(replica, size.y / 2.0 + 0.8)
	add_child(name_tag)


func _ready() -> void:
	var all := _body.find_children("*", "VehicleWheel3D", false, false)
	for index in all.size():
		var wheel: VehicleWheel3D = all[index]
		# The kit's bike stands on four wheels. One of each pair is drawn, in the middle.
		if _preset != "bike" or wheel.position.x > 0.0:
			var width: float = TYRE_WIDTHS.get(_preset, CAR_TYRE_WIDTH)
			wheels.append(WheelLook.new(_replica, index, wheel, width))
			wheels[-1].is_centred = _preset == "bike"
			add_child(wheels[-1])


func _physics_process(_delta: float) -> void:
	_tail_light.albedo_color = Color.WHITE if _body.brake > 0.5 else UNLIT
