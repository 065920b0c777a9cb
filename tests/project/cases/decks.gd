extends "res://online_case.gd"
## Cars on things that move, and on ground that a peer has not loaded.

const Keys = preload("res://addons/vehicle_replica/test_kit/keys.gd")
const Taps = preload("res://support/taps.gd")

## When a deck sets off, in seconds since the spawn.
const START = 2.5


static func parked_car():
	var car = Props.racer()
	car.ready.connect(car.set_brake.bind(60.0))
	return car


## Peer 2's car stands on a deck that every peer moves to `place(seconds since it set off)`.
func clock_scenario(place):
	var scenario = Scenario.new()
	scenario.has_ground = false
	scenario.scenery.append(
		func():
			var deck = AnimatableBody3D.new()
			deck.name = "Deck"
			deck.position.y = -0.5
			deck.add_child(Props.box_shape(Vector3(30.0, 1.0, 60.0)))
			return deck
	)
	var move = func(bodies, time):
		var to = place.call(maxf(time - START, 0.0))
		bodies[0].get_node("../Deck").transform = to.translated(Vector3.DOWN * 0.5)
	scenario.rules.append(move)
	var actor = scenario.add_actor()
	actor.authority = 2
	actor.build = parked_car
	actor.start = Props.standing(Vector2(6.0, 0.0), 0.4)
	return scenario


## The first car's places on `deck_of(run, peer)` in each tick, by peer.
func berths(scenario, method, round_trip, deck_of):
	var places = {}
	scenario.duration = 10.0
	scenario.spectators.assign([3])
	var run = prepare(scenario, method, round_trip)
	var note = func(bodies, time):
		var peer = bodies[0].get_parent().id
		if time > START - 0.3:
			places.get_or_add(peer, []).append(deck_of.call(run, peer).to_local(bodies[0].position))
	scenario.rules.push_front(note)
	await run.play()
	scenario.rules.pop_front()
	run.free()
	return places


## No peer's car strays from the place that the real one had by 0.15 m more than offline.
func check_stays(make, deck_of):
	var stray = func(places, from): return places.map(func(it): return it.distance_to(from)).max()
	var offline = (await berths(make.call(), "", 0.0, deck_of))[1]
	for round_trip in [100.0, 250.0]:
		var places = await berths(make.call(), "default", round_trip, deck_of)
		var worst = places.values().map(stray.bind(places[2][0])).max()
		check_less(worst - stray.call(offline, offline[0]), 0.15, "stray at %d ms" % round_trip)


func check_stays_on_clock_deck(place):
	var deck_of = func(run, peer): return run.stage.peers[peer].get_node("Deck")
	await check_stays(clock_scenario.bind(place), deck_of)


func test_a_ferry_that_pulls_away_and_rolls():
	await check_stays_on_clock_deck(
		func(time):
			var way = time * time if time < 4.0 else 8.0 * time - 16.0
			return Transform3D(Basis(Vector3.BACK, 0.04 * (1.0 - cos(time))), Vector3.BACK * way)
	)


func test_a_lift_that_starts_and_stops_at_once():
	await check_stays_on_clock_deck(
		func(time): return Transform3D(Basis(), Vector3.UP * 2.0 * minf(time, 4.0))
	)


func test_a_turntable_that_swings_to_and_fro():
	await check_stays_on_clock_deck(
		func(time): return Transform3D(Basis(Vector3.UP, 0.4 * (1.0 - cos(time))), Vector3.ZERO)
	)


func test_a_train_in_a_bend():
	await check_stays_on_clock_deck(
		func(time):
			var turn = Basis(Vector3.UP, 1.5 * time * time / 300.0)
			return Transform3D(turn, turn * Vector3.LEFT * 300.0 + Vector3.RIGHT * 300.0)
	)


func test_a_flatbed_that_another_player_drives():
	var make = func():
		var scenario = Scenario.new()
		var size = Vector3(3.2, 0.6, 8.0)
		var cargo = scenario.add_actor()
		cargo.authority = 2
		cargo.build = parked_car
		cargo.start.origin.y += size.y + Props.CLEARANCE + 0.05
		var truck = scenario.add_actor()
		truck.authority = 3
		truck.size = size
		truck.mass = 9000.0
		truck.start = Props.standing(Vector2.ZERO, 0.0, size)
		var taps = Taps.new(1)
		truck.drive = func(body, time):
			body.engine_force = (
				9000.0 * float(time > START and body.linear_velocity.length() < 12.0)
			)
			Keys.steer(body, taps.at(time), 0.2)
		return scenario
	await check_stays(make, func(run, peer): return run.body(1, peer))


func add_bridge(id):
	game.peers[id].add_child(
		Props.block(Vector3(20, 1, 20), Transform3D(Basis(), Vector3.UP * 19.5))
	)


## Peer 2 has parked a car 20 m up, on a bridge that only these peers have.
func park_on_bridge(ids):
	new_game()
	game.prepare = func(peer): peer.network.hover_time = 1000.0
	await game.gather([1, 2, 3])
	ids.map(add_bridge)
	game.spawn("Car", 2, Vector2.ZERO, 0.0, parked_car)
	game.car("Car", 2).position.y += 20.0
	await seconds(3.0)


func heights():
	return game.each(func(id): return game.car("Car", id).position.y)


func test_a_parked_car_waits_for_its_new_authority_to_load_the_ground():
	await park_on_bridge([2])
	game.replica("Car", 1).assign_authority(1)
	await seconds(4.0)
	check_greater(heights().min(), 20.6, "height with no ground")
	add_bridge(1)
	add_bridge(3)
	await seconds(1.0)
	game.car("Car", 1).brake = 0.0
	game.car("Car", 1).engine_force = 2000.0
	await seconds(5.0)
	check_less(heights().max(), 15.0, "height after driving off")


func test_one_whose_ground_then_goes_falls():
	await park_on_bridge([1, 2, 3])
	game.replica("Car", 1).assign_authority(1)
	await seconds(1.0)
	for id in game.peers:
		game.peers[id].find_children("*", "StaticBody3D", false, false)[1].free()
	await seconds(3.0)
	check_less(heights().max(), 2.0, "height")


func test_a_car_that_is_spawned_on_a_replicated_deck_waits_for_it():
	new_game(250.0)
	await game.gather([1, 2])
	var make = func():
		var deck = AnimatableBody3D.new()
		deck.add_child(Props.box_shape(Vector3(14.0, 1.0, 60.0)))
		deck.tree_entered.connect(func(): deck.position.y = 3.0)
		return deck
	game.spawn("Deck", 1, Vector2.ZERO, 0.0, make, func(it): it.starts_with_driver = false)
	game.spawn("Car", 2, Vector2.ZERO, 0.0, parked_car)
	game.car("Car", 2).position.y += 3.5
	var lowest = INF
	for _tick in 120:
		await ticks(1)
		lowest = minf(lowest, game.car("Car", 2).position.y)
	check_greater(lowest, 4.1, "least height")
