extends Node
## From docs/races-and-fights.md.

var start_time := INF
var results: Dictionary[VehicleReplica, float] = {}
var network: VehicleNetwork


func _ready() -> void:
	$Finish.crossed.connect(_on_crossed)


## On the host.
func count_down() -> void:
	_start_at.rpc(network.get_world_time() + 3.0)


## Each driver's script asks this before it reads the throttle.
func has_started() -> bool:
	return network.get_world_time() >= start_time


@rpc("call_local")
func _start_at(time: float) -> void:
	start_time = time


func _on_crossed(replica: VehicleReplica, time: float, forwards: bool) -> void:
	if forwards and not results.has(replica):
		results[replica] = time - start_time
