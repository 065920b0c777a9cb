extends Node3D
## The host adds a scene for each player, and the MultiplayerSpawner repeats that on the clients.

@export var player_scene: PackedScene
## Where the first player starts. Each other starts 5 m further to the side.
@export var start := Vector3(0, 1, 0)


func _on_hosted() -> void:
	multiplayer.peer_connected.connect(_add_player)
	multiplayer.peer_disconnected.connect(_remove_player)
	_add_player(1)


func _add_player(peer: int) -> void:
	var place := start + Vector3.RIGHT * 5.0 * $Players.get_child_count()
	var player := player_scene.instantiate()
	player.name = str(peer)
	$Players.add_child(player)
	var replica: VehicleReplica = player.find_child("VehicleReplica")
	replica.teleport(Transform3D(Basis(), place))


func _remove_player(peer: int) -> void:
	$Players.get_node(str(peer)).queue_free()
