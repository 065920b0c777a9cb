extends "res://kit_case.gd"
## A scene test of peers that come and go.

const Gadget = preload("res://support/gadget.gd")
const Game = preload("res://support/game.gd")

var game


## Replaces any earlier game with one that has no peer yet.
func new_game(round_trip_ms = 100.0, game_seed = 1):
	if game:
		game.free()
	game = Game.new(round_trip_ms, game_seed)
	add_child(game)


## A game of peers 1 to 3, whose host enforces its checks.
func strict_game():
	new_game()
	game.prepare = func(peer): peer.network.enforce_checks = true
	await game.gather([1, 2, 3])


## Spawns a `Gadget` that lists these paths: as reliable properties, and as controls.
func spawn_gadget(label, authority, reliable, controls = [], spot = Vector2.ZERO):
	var equip = func(replica):
		replica.synced_properties.assign(reliable.map(Game.synced.bind(true)))
		replica.controls.assign(controls.map(Game.synced))
	game.spawn(label, authority, spot, 10.0, Gadget.make, equip)


## The largest distance of any peer's body from that on peer `id`, at the same world time.
func spread(label, id):
	var places = {}
	for peer in game.peers:
		var ahead = game.network(id).get_world_time() - game.network(peer).get_world_time()
		places[peer] = game.car(label, peer).position + game.car(label, id).linear_velocity * ahead
	return places.values().map(func(place): return place.distance_to(places[id])).max()


## Takes down the line of peer `id` alone, for this many seconds.
func cut_off(id, duration):
	game.link.call("_black_out_peer", id, duration)
