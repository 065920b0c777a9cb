extends CharacterBody3D
## Walks with the arrow keys. Enter gets into the car, and out again.

const SPEED := 4.0
## In the car's own axes.
const SEAT := Vector3(0.4, 0.5, 0.0)
const DOOR := Vector3(2.0, 0.2, 0.0)

@onready var _replica: VehicleReplica = $VehicleReplica
@onready var _hint: Label3D = $Hint
@onready var _car: VehicleBody3D = $"../../Car"
@onready var _car_replica: VehicleReplica = $"../../Car/VehicleReplica"


func _enter_tree() -> void:
	set_multiplayer_authority(name.to_int())


func _ready() -> void:
	if is_multiplayer_authority():
		($Camera3D as Camera3D).make_current()
		_hint.text = "Walk to the car and press Enter"
		_car_replica.driver_changed.connect(_on_driver_changed)
		_car_replica.seat_refused.connect(_on_seat_refused)


func _physics_process(delta: float) -> void:
	if not is_multiplayer_authority():
		return
	if Input.is_action_just_pressed("ui_accept"):
		if _replica.carrier:
			_car_replica.leave_driver_seat()
		else:
			_car_replica.request_driver_seat()
	if not _replica.carrier:
		var way := Input.get_vector("ui_right", "ui_left", "ui_down", "ui_up") * SPEED
		velocity = global_basis * Vector3(way.x, velocity.y, way.y) + get_gravity() * delta
		move_and_slide()


func _on_driver_changed(from: int, to: int) -> void:
	if to == get_multiplayer_authority():
		_hint.text = ""
		global_transform = _car.global_transform.translated_local(SEAT)
		_replica.carrier = _car_replica
	elif from == get_multiplayer_authority():
		var upright := Basis(Vector3.UP, _car.global_rotation.y)
		_replica.teleport(Transform3D(upright, _car.global_position).translated_local(DOOR))


func _on_seat_refused(reason: int) -> void:
	_hint.text = "Too far away" if reason == VehicleReplica.REFUSED_TOO_FAR else "Taken"
