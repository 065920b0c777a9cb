extends Node
## From docs/races-and-fights.md.

@export var car_scene: PackedScene

var network: VehicleNetwork

## The host calls change_track.rpc(path, drivers), with the peer id of each slot's driver.
@rpc("call_local")
func change_track(path: String, drivers: Array) -> void:
	if has_node("Track"):
		$Track.free()
	var track: Node = load(path).instantiate()
	track.name = "Track"
	add_child(track)
	for index in drivers.size():
		var car := car_scene.instantiate()
		car.name = str(drivers[index])
		car.set_multiplayer_authority(drivers[index])
		track.add_child(car)
		if multiplayer.get_unique_id() == network.host_peer:
			var slot: Node3D = track.get_node("Grid").get_child(index)
			car.get_node("VehicleReplica").teleport(slot.global_transform)
