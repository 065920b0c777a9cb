extends Node3D
## From docs/races-and-fights.md.

var network: VehicleNetwork
var damage: Dictionary[VehicleReplica, float] = {}


func _ready() -> void:
	network.crash_confirmed.connect(_on_crash)


func _on_crash(
	_hitter: VehicleReplica, victim: VehicleReplica, _time: float, _where: Vector3, speed: float
) -> void:
	damage[victim] = damage.get(victim, 0.0) + speed
