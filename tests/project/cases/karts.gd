extends "res://online_case.gd"
## Karts that are a `CharacterBody3D`.

const Kart = preload("res://support/kart.gd")
const Person = preload("res://support/person.gd")


func spawn_kart(label, authority, spot = Vector2.ZERO, on_replicas = true):
	var list_turn = func(replica): replica.controls.append(Game.synced("turn"))
	game.spawn(label, authority, spot, 0.0, Kart.new.bind(on_replicas), list_turn)


func start(round_trip = 100.0):
	new_game(round_trip)
	await game.gather([1, 2, 3])


## By peer, a list that gets the arguments of each `collided` of a kart.
func crashes(label):
	return game.each(func(id): return heard(game.replica(label, id).collided))


func test_it_is_followed_whether_or_not_its_script_runs_on_replicas():
	for on_replicas in [true, false]:
		await start()
		spawn_kart("Kart", 2, Vector2.ZERO, on_replicas)
		var real = game.car("Kart", 2)
		var shown = game.car("Kart", 1)
		var errors = [[], [], []]
		for tick in 360:
			real.speed = minf(tick * 0.2, 20.0)
			real.turn = sin(tick / 50.0)
			await ticks(1)
			var ahead = game.network(1).get_world_time() - game.network(2).get_world_time()
			if tick > 120:
				errors[0].append(shown.position.distance_to(real.position + real.velocity * ahead))
				errors[1].append(rad_to_deg(shown.quaternion.angle_to(real.quaternion)))
				errors[2].append(shown.velocity.distance_to(real.velocity))
		check_less(FollowFigures.mean(errors[0]), 0.05, "gap")
		check_less(FollowFigures.mean(errors[1]), 1.0, "angle")
		check_less(FollowFigures.mean(errors[2]), 0.5, "error of the velocity")


func test_a_parked_one_stays_when_it_is_hit_and_both_feel_that_on_every_peer():
	for round_trip in [100.0, 250.0]:
		await start(round_trip)
		spawn_kart("Striker", 2, Vector2(0.0, -20.0))
		spawn_kart("Parked", 3)
		var told = crashes("Striker") + crashes("Parked")
		var verdicts = []
		game.network(3).crash_confirmed.connect(func(a, _b, _c, _d, _e): verdicts.append(a))
		await seconds(1.5)
		game.car("Striker", 2).speed = 15.0
		var furthest = -INF
		for _tick in 150:
			await ticks(1)
			furthest = maxf(
				furthest, game.each(func(id): return game.car("Striker", id).position.z).max()
			)
		check_less(game.car("Parked", 3).position.slide(Vector3.UP).length(), 0.02, "moved")
		check_less(furthest + Kart.SIZE.z, 0.02, "overlap on any peer")
		check_equal(told.map(func(it): return it.size()), [1, 1, 1, 1, 1, 1], "crashes")
		check_less(absf(told[1][0][3] - 15.0), 0.5, "error of the closing speed")
		check_equal(verdicts, [game.replica("Striker", 3)], "verdicts")


## Both may move into the same gap, and are then pushed out of each other.
func test_both_feel_a_head_on_crash_wherever_in_a_tick_they_meet():
	for step in 8:
		await start()
		spawn_kart("One", 2, Vector2(0.0, -20.0 - step * 0.025))
		spawn_kart("Two", 3)
		game.car("Two", 3).heading = PI
		var told = crashes("One") + crashes("Two")
		await seconds(1.0)
		game.car("One", 2).speed = 6.0
		game.car("Two", 3).speed = 6.0
		await seconds(2.5)
		var counts = told.map(func(it): return it.size())
		check_equal(counts.slice(1, 3) + counts.slice(4), [1, 1, 1, 1], "the drivers' crashes")
		# On a third screen the two replicas may part and touch again.
		check_missed(maxi(counts[0], counts[3]), 2, 3, "a third peer's crashes")
		check_greater(mini(counts[0], counts[3]), 0, "a third peer's crashes")
		for real in told[1] + told[5]:
			check_less(absf(real[3] - 12.0), 1.0, "error of the closing speed")


func test_one_that_runs_into_a_slower_one_does_not_push_that_on():
	await start(250.0)
	spawn_kart("Fast", 2, Vector2(0.3, -15.0))
	spawn_kart("Slow", 3)
	await seconds(1.5)
	game.car("Fast", 2).speed = 20.0
	game.car("Slow", 3).speed = 10.0
	await seconds(4.0)
	check_less(absf(game.car("Slow", 3).position.z - 40.0), 0.3, "error of the way driven")
	for id in game.peers:
		var apart = game.car("Slow", id).position.z - game.car("Fast", id).position.z
		check_less(absf(apart - Kart.SIZE.z - 0.2), 0.22, "bumpers apart on %d" % id)


func test_a_replica_is_not_predicted_into_a_wall_but_passes_one_that_the_real_kart_has():
	for walled in [[1, 2, 3], [1, 3]]:
		await start(250.0)
		for id in walled:
			game.peers[id].add_child(
				Props.block(Vector3(9, 9, 1), Transform3D(Basis(), Vector3.ZERO))
			)
		spawn_kart("Kart", 2, Vector2(0.0, -30.0), false)
		await seconds(1.5)
		var told = crashes("Kart")
		var jumps = emissions(game.replica("Kart", 3).teleported)
		game.car("Kart", 2).speed = 15.0
		var furthest = -INF
		for _tick in 240:
			await ticks(1)
			furthest = maxf(furthest, game.car("Kart", 3).position.z)
		check_less(
			absf(furthest - game.car("Kart", 2).position.z), 0.3, "error of the furthest place"
		)
		check_equal(told[1].size(), int(2 in walled), "crashes of the real one")
		check_equal(jumps.size(), 0, "jumps")


func test_it_keeps_its_heading_when_it_changes_hands():
	for on_replicas in [true, false]:
		await start(250.0)
		spawn_kart("Kart", 2, Vector2.ZERO, on_replicas)
		for id in game.peers:
			var kart = game.car("Kart", id)
			game.replica("Kart", id).teleported.connect(func(): kart.heading = kart.rotation.y)
		await seconds(1.5)
		game.car("Kart", 2).heading = 2.0
		await seconds(2.0)
		game.replica("Kart", 1).assign_driver(3)
		await seconds(1.5)
		check_equal(game.car("Kart", 1).get_multiplayer_authority(), 3, "authority")
		for id in game.peers:
			check_less(absf(game.car("Kart", id).rotation.y - 2.0), 0.02, "error of the heading")


func test_one_that_shakes_on_the_spot_shakes_no_more_on_other_peers():
	await start(250.0)
	spawn_kart("Kart", 2, Vector2.ZERO, false)
	await seconds(1.5)
	var furthest = 0.0
	for tick in 180:
		game.car("Kart", 2).speed = 2.4 if tick % 2 else -2.4
		await ticks(1)
		furthest = maxf(furthest, absf(game.car("Kart", 3).position.z) if tick > 60 else 0.0)
	check_less(furthest, 0.06, "distance from the spot")


func test_a_passenger_keeps_its_seat_on_every_peer():
	await start()
	spawn_kart("Kart", 2)
	game.spawn("Rider", 3, Vector2.ZERO, 0.0, Person.new)
	game.car("Rider", 3).weight = 0.0
	game.car("Rider", 3).position.x = 5.0
	await seconds(1.5)
	var seat = Vector3(0.0, 0.5, -0.3)
	game.car("Rider", 3).position = game.car("Kart", 3).to_global(seat)
	game.replica("Rider", 3).carrier = game.replica("Kart", 3)
	await seconds(1.0)
	game.car("Kart", 2).speed = 20.0
	game.car("Kart", 2).turn = 0.5
	await seconds(2.0)
	await get_tree().process_frame
	for id in game.peers:
		var place = game.car("Kart", id).to_local(game.car("Rider", id).position)
		check_less(place.distance_to(seat), 0.02, "distance from the seat on %d" % id)
	check_greater(game.car("Kart", 2).velocity.length(), 19.9, "the kart's speed")
