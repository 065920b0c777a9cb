extends "../least/main.gd"
## Each player is a person on foot. The host seats only one who stands near the car.


func _add_player(peer: int) -> void:
	super(peer)
	($VehicleNetwork as VehicleNetwork).set_avatar(peer, $Players.get_node(str(peer)))
