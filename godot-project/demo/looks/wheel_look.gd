extends Node3D
## Draws one wheel with its skid marks and smoke.
##
## They come from [method VehicleReplica.get_wheel], so nothing here knows whether this peer
## simulates the car. The local wheel only says where the ground is.

const Bodywork := preload("bodywork.gd")
const SkidMarks := preload("skid_marks.gd")
const TyreSmoke := preload("tyre_smoke.gd")

## The skid above which a tyre marks the ground, and above which it smokes.
const MARKS_FROM := 0.15
const SMOKE_FROM := 0.3

## Whether it is drawn in the vehicle's middle rather than at its side.
var is_centred := false
## How far it has rolled, in radians.
var angle := 0.0
## The skid that the effects show: none while the wheel is in the air.
var skid := 0.0
var marks: SkidMarks
var smoke := TyreSmoke.new()

var _replica: VehicleReplica
var _index: int
var _wheel: VehicleWheel3D
var _tyre: Node3D


func _init(replica: VehicleReplica, index: int, wheel: VehicleWheel3D, width: float) -> void:
	_replica = replica
	_index = index
	_wheel = wheel
	_tyre = Bodywork.wheel(wheel.wheel_radius, width)
	marks = SkidMarks.new(width)
	smoke.position.y = -wheel.wheel_radius / 2.0
	for part: Node3D in [_tyre, marks, smoke]:
		add_child(part)
	replica.teleported.connect(marks.lift)


func _physics_process(delta: float) -> void:
	position = _wheel.position * (Vector3(0, 1, 1) if is_centred else Vector3.ONE)
	var state := _replica.get_wheel(_index)
	if not state:
		return
	angle += state.spin * delta
	skid = state.skid if state.in_contact else 0.0
	_tyre.basis = Basis.from_euler(Vector3(angle, _wheel.steering, 0.0))
	smoke.emitting = skid > SMOKE_FROM
	if skid > MARKS_FROM and _wheel.is_in_contact():
		marks.draw_to(_wheel.get_contact_point(), _wheel.get_contact_normal(), skid)
	else:
		marks.lift()
