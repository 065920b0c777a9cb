extends VehicleBody3D
## From docs/vehicles.md.

@rpc("any_peer", "call_local")
func hitch(path: NodePath) -> void:
	var trailer: RigidBody3D = get_node(path)
	# A joint keeps the two as they stand when it is made, and that differs from peer to peer.
	var place := trailer.global_transform
	trailer.global_transform = $Hitch.global_transform * trailer.get_node("Eye").transform.inverse()
	$Hitch.node_a = get_path()
	$Hitch.node_b = trailer.get_path()
	trailer.global_transform = place
	$VehicleReplica.attached_bodies.append(trailer)


@rpc("any_peer", "call_local")
func unhitch() -> void:
	# Clear both ends. Godot pins a joint with one body to the world.
	$Hitch.node_a = NodePath()
	$Hitch.node_b = NodePath()
	$VehicleReplica.attached_bodies.clear()
