extends Node
## Two cars of this project's own drive into each other, on two peers. It prints what came of it.

var link := SimulatedLink.new()
var worlds := {}
var impacts := {1: 0, 2: 0}


func _ready():
	link.round_trip_ms = 100.0
	for peer in [1, 2]:
		add_world(peer)
	await get_tree().create_timer(6.0).timeout
	var apart = 0.0
	var furthest = 0.0
	for car in ["1", "2"]:
		var place = worlds[1].get_node(car).position
		apart = maxf(apart, place.distance_to(worlds[2].get_node(car).position))
		furthest = maxf(furthest, place.length())
	var result = {
		"impacts": impacts.values(),
		"apart": apart,
		"furthest": furthest,
		"round_trip": worlds[2].get_node("VehicleNetwork").get_stats().round_trip,
		"debug": OS.is_debug_build(),
	}
	print("RESULT ", JSON.stringify(result))
	get_tree().quit()


func _physics_process(_delta):
	for peer in worlds:
		var car = worlds[peer].get_node(str(peer))
		if car.get_node("VehicleReplica").is_driven_here():
			car.engine_force = 0.0 if impacts[peer] else 1500.0
			car.brake = 20.0 if impacts[peer] else 0.0


func add_world(peer):
	var world = preload("res://world.tscn").instantiate()
	var api = SceneMultiplayer.new()
	world.name = "Peer%d" % peer
	world.get_node("VehicleNetwork").bad_network = VehicleNetwork.BAD_NETWORK_AVERAGE
	get_tree().set_multiplayer(api, "%s/%s" % [get_path(), world.name])
	api.multiplayer_peer = link.create_peer(peer)
	add_child(world)
	worlds[peer] = world
	for driver in [1, 2]:
		var car = preload("res://car.tscn").instantiate()
		car.name = str(driver)
		car.position = Vector3(0.0, 0.7, -20.0 if driver == 1 else 20.0)
		car.rotation.y = 0.0 if driver == 1 else PI
		car.set_multiplayer_authority(driver)
		world.add_child(car)
		if driver == peer:
			car.get_node("VehicleReplica").collided.connect(on_collided.bind(peer).unbind(4))


func on_collided(peer):
	impacts[peer] += 1
