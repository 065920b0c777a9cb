extends Label3D
## Floats over a vehicle, and says who drives it and whether this peer shows a replica.

const REPLICA_COLOUR := Color("ffe066")

## Off for a ball, which is never called empty.
var has_seat := true

var _replica: VehicleReplica


func _init(replica: VehicleReplica, height: float) -> void:
	_replica = replica
	position.y = height
	billboard = BaseMaterial3D.BILLBOARD_ENABLED
	vertical_alignment = VERTICAL_ALIGNMENT_BOTTOM
	fixed_size = true
	no_depth_test = true
	pixel_size = 0.0011
	outline_size = 10
	outline_modulate = Color(0.05, 0.06, 0.09)


func _process(_delta: float) -> void:
	var is_local := _replica.is_multiplayer_authority()
	if has_seat and _replica.get_driver() == 0:
		text = "empty" if is_local else "empty replica"
	elif _replica.is_driven_here():
		text = "driven here" if is_local else "predicted here"
	else:
		text = "simulated here" if is_local else "replica"
	modulate = Color.WHITE if is_local else REPLICA_COLOUR
