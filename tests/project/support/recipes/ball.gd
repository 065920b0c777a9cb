extends Node3D
## From docs/races-and-fights.md.

var network: VehicleNetwork
var ball: VehicleReplica
var goals := 0


func _ready() -> void:
	ball.authority_mode = VehicleReplica.TOUCH
	$Goal.crossed.connect(_on_crossed)


func _on_crossed(replica: VehicleReplica, _time: float, forwards: bool) -> void:
	if replica == ball and forwards:
		goals += 1
		if multiplayer.get_unique_id() == network.host_peer:
			ball.teleport(Transform3D(Basis(), Vector3(0.0, 1.0, 0.0)))
