extends "base.gd"


func test_the_games_own_warning_and_leak():
	push_warning("the gearbox whines")
	var leaked = Node.new()
	leaked.set_meta("car", CAR)
	check(true, "so far")


func test_a_mistake_in_the_set_up():
	var root = CAR.instantiate()
	root.get_node("VehicleReplica").synced_properties = [null]
	var scene = PackedScene.new()
	scene.pack(root)
	root.free()
	peer_count = 3
	check_less((await drive(scene)).gap, 0.2, "gap")
