extends "res://online_case.gd"
## Balls and props, whose `authority_mode` is `TOUCH`.

const Contacts = preload("res://addons/vehicle_replica/test_kit/contacts.gd")
const Trials = preload("res://support/contact_trials.gd")

const DEADLINE = 120


## A box on ice, which its one control throws sideways.
class Dodger:
	extends RigidBody3D
	var dodge = 0.0
	var dodges_at = INF

	func _init():
		mass = Props.CAR_MASS
		lock_rotation = true
		linear_damp_mode = DAMP_MODE_REPLACE
		physics_material_override = PhysicsMaterial.new()
		physics_material_override.friction = 0.0
		add_child(Props.box_shape(Props.CAR_SIZE))

	func _physics_process(_delta):
		if $Replica.is_driven_here():
			dodge = float(position.z > dodges_at and position.z < dodges_at + 1.5)
		apply_central_force(Vector3.RIGHT * dodge * mass * 60.0)


static func touch(replica):
	replica.authority_mode = VehicleReplica.TOUCH


func spawn_ball(spot = Vector2.ZERO):
	game.spawn("Ball", 1, spot, 0.0, Props.ball.bind(1.0, 30.0), touch)
	game.each(func(id): game.car("Ball", id).position.y = 1.0)


func spawn_dodger(label, driver, spot, speed, mode = VehicleReplica.DRIVER):
	var equip = func(replica):
		replica.controls.append(Game.synced("dodge"))
		replica.authority_mode = mode
	game.spawn(label, driver, spot, speed, Dodger.new, equip)


func authorities(label = "Ball"):
	return game.each(func(id): return game.car(label, id).get_multiplayer_authority())


## Where the ball really is a second after the hitter, who is the last of `ids`, has dodged into it.
func dodged_ball(ids, round_trip, mode):
	new_game(round_trip)
	game.prepare = func(peer): peer.network.enforce_checks = true
	await game.gather(ids)
	spawn_ball()
	spawn_dodger("Car", ids[-1], Vector2(-2.1, -48.0), 15.0, mode)
	game.car("Car", ids[-1]).dodges_at = -5.6
	await seconds(2.0)
	var jumps = game.each(func(id): return emissions(game.replica("Ball", id).teleported))
	for _tick in 180:
		if game.car("Ball", ids[-1]).linear_velocity.length() < 2.0:
			await ticks(1)
	await seconds(1.0)
	check_equal(jumps, ids.map(func(_id): return []), "teleports")
	check_equal(game.violations, [], "violations")
	var then = game.network(ids[-1]).get_world_time()
	await seconds(1.0)
	return game.replica("Ball", 1).get_state_at(then).transform.origin


func test_a_shot_after_a_dodge_is_as_the_hitter_saw_it():
	var offline = await dodged_ball([1], 0.0, VehicleReplica.DRIVER)
	check_greater(offline.length(), 8.0, "the shot's length")
	for mode in [VehicleReplica.DRIVER, VehicleReplica.SERVER]:
		for round_trip in [100.0, 250.0]:
			var place = await dodged_ball([1, 2, 3], round_trip, mode)
			check_less(place.distance_to(offline), 1.5, "mode %d at %d ms" % [mode, round_trip])
			check_equal(authorities(), [3, 3, 3], "authorities")


## Two cars reach the ball at once, or one `later` by so many metres, at an `angle` to each other.
## Gives the ball's gap 2.5 s after that.
func contest(round_trip, rival, angle, later):
	new_game(round_trip)
	await game.gather([1, 2, 3])
	spawn_ball()
	game.spawn("One", 2, Vector2(0.2, -30.0), 15.0)
	game.spawn("Two", rival, Vector2(0.0, 30.0))
	var turn = Basis(Vector3.UP, angle)
	for id in game.peers:
		game.car("Two", id).transform = Transform3D(turn, turn * Vector3(0.1, 0.76, -30.0 - later))
		game.car("Two", id).linear_velocity = turn.z * 15.0
	await seconds(1.5)
	var jumps = game.each(func(id): return emissions(game.replica("Ball", id).teleported))
	await seconds(3.0)
	var authority = authorities()[0]
	check_equal(authorities(), [authority, authority, authority], "authorities")
	check_equal(jumps, [[], [], []], "teleports")
	return spread("Ball", authority)


func test_two_touches_at_once_end_in_one_outcome_with_no_teleport():
	for round_trip in [100.0, 250.0]:
		var gaps = []
		for angle in [PI, PI / 2.0]:
			gaps.append(await contest(round_trip, 3, angle, 0.0))
			gaps.append(await contest(round_trip, 3, angle, 0.5))
			gaps.append(await contest(round_trip, 1, angle, 0.0))
		check_less(gaps.max(), 0.5, "largest gap at %d ms" % round_trip)


## Each limit is a round trip, the seconds, and a guard for GodotPhysics3D. There a pinch more often
## goes another way on each peer, and the ball may meet a car again.
func test_a_pinched_ball_is_soon_back_with_the_real_one_on_every_screen():
	var trials = Trials.new()
	add_child(trials)
	for limits in [[100.0, 0.4, 0.42], [200.0, 0.6, 0.6]]:
		trials.round_trip_ms = limits[0]
		var times = []
		for run_seed in range(1, 9):
			trials.run_seed = run_seed
			var found = await trials.pinch()
			times.append(found.time_off)
			check_equal(found.teleports, 0, "teleports")
		var label = "seconds over a metre off, at %d ms" % limits[0]
		check_missed(times.max(), limits[1], limits[1 if is_jolt() else 2], label)


## The real one is kicked at a wall, and its replicas hear of that when it has bounced already.
func test_a_ball_that_flies_to_its_place_stays_inside_a_wall():
	new_game(200.0)
	await game.gather([1, 2, 3])
	spawn_ball()
	var place = Transform3D(Basis(), Vector3(0.0, 5.0, 10.25))
	game.each(func(id): game.peers[id].add_child(Props.block(Vector3(40, 10, 0.5), place)))
	await seconds(1.5)
	game.replica("Ball", 1).assign_authority(2)
	await seconds(0.3)
	game.car("Ball", 2).linear_velocity = Vector3.BACK * 50.0
	var furthest = 0.0
	for _tick in 60:
		await ticks(1)
		furthest = maxf(furthest, game.car("Ball", 3).position.z)
	check_greater(furthest, 5.0, "how far the replica gets")
	check_less(furthest, 10.0, "the same")


func test_the_host_hears_of_a_hit_before_the_hitter_hears_that_the_ball_is_its_own():
	await hit(0)
	while authorities()[0] == 1:
		await ticks(1)
	var before = game.replica("Ball", 1).get_stats().snapshots
	await ticks(7)
	check_greater(game.replica("Ball", 1).get_stats().snapshots, before, "snapshots")


func test_a_heap_of_crates_comes_to_rest_alike_on_every_peer():
	new_game()
	await game.gather([1, 2, 3])
	var labels = range(48).map(func(index): return "Crate%d" % index)
	for index in labels.size():
		var spot = Vector2((index / 4 % 6 - 2.5) * 0.62, index / 24 * 0.9)
		game.spawn(labels[index], 1, spot, 0.0, Props.crate.bind(Vector3.ONE * 0.6, 10.0), touch)
		game.each(func(id): game.car(labels[index], id).position.y = 0.3 + 0.6 * (index % 4))
	game.spawn("Car", 2, Vector2(0.0, -30.0), 12.0)
	await seconds(2.6)
	game.car("Car", 2).brake = 100.0
	await seconds(9.0)
	var travels = labels.map(func(label): return game.car(label, 1).position.z)
	check_greater(FollowFigures.mean(travels), 1.5, "how far the crates have gone")
	check_less(labels.map(spread.bind(1)).max(), 0.1, "largest gap")


func test_a_ball_whose_mode_is_set_after_its_spawn_gets_no_driver():
	new_game()
	await game.gather([1, 2])
	game.spawn("Ball", 1, Vector2.ZERO, 0.0, Props.ball.bind(1.0, 30.0))
	game.spawn("Car", 1, Vector2(0.0, -20.0))
	game.each(func(id): touch(game.replica("Ball", id)))
	game.replica("Car", 1).assign_driver(2)
	await seconds(0.5)
	check_equal(game.replica("Ball", 1).get_driver(), 0, "driver")


func test_a_claim_from_out_of_reach_is_refused():
	new_game()
	await game.gather([1, 2, 3])
	spawn_ball()
	game.spawn("Car", 2, Vector2(0.0, -12.0))
	await seconds(1.0)
	var time = PackedFloat64Array([game.network(2).get_world_time()]).to_byte_array()
	for epoch in 4:
		var claim = PackedByteArray([WIRE_VERSION, 25, 0, epoch, 1]) + time
		game.network(2).rpc_id(1, "_receive_message", claim)
	await seconds(1.0)
	check_equal(game.network(1).get_stats().dropped.not_authority, 1, "claims refused")
	check_equal(authorities(), [1, 1, 1], "authorities")


func test_a_hit_passes_down_a_row_and_the_host_takes_all_back_at_rest():
	new_game(250.0)
	await game.gather([1, 2, 3])
	var labels = ["First", "Second"]
	for index in 2:
		var crate = Props.crate.bind(Vector3.ONE, 20.0)
		game.spawn(labels[index], 1, Vector2(0.0, index * 1.5), 0.0, crate, touch)
	var changes = labels.map(func(it): return heard(game.replica(it, 3).authority_changed))
	game.spawn("Car", 2, Vector2(0.0, -25.0), 12.0)
	await seconds(2.0)
	game.car("Car", 2).brake = 100.0
	await seconds(9.0)
	for index in 2:
		check_equal(changes[index], [[0, 1], [1, 2], [2, 1]], "changes of authority")
		check_less(spread(labels[index], 1), 0.02, "gap")
		check_equal(game.replica(labels[index], 1).get_driver(), 0, "driver")


## Returns `later` ticks after a client's car has hit the ball, or before.
func hit(later):
	new_game(250.0)
	game.prepare = func(peer): peer.network.enforce_checks = true
	await game.gather([1, 2, 3])
	spawn_ball()
	game.spawn("Car", 2, Vector2(0.0, -23.1), 10.0)
	await ticks(120 + later)


func test_the_hosts_teleport_and_impulse_outlast_a_hit_that_it_has_not_heard_of():
	for later in [-4, 3, 7, 14]:
		await hit(later)
		game.replica("Ball", 1).teleport(Transform3D(Basis(), Vector3(30.0, 1.0, 0.0)))
		await seconds(1.0)
		for id in game.peers:
			check_less(
				game.car("Ball", id).position.distance_to(Vector3(30, 1, 0)), 0.1, "distance"
			)
		check_equal(game.violations, [], "violations")
		await hit(later)
		game.replica("Ball", 1).apply_impulse(Vector3.RIGHT * 300.0)
		await seconds(1.0)
		for id in game.peers:
			check_less(absf(game.car("Ball", id).linear_velocity.x - 5.5), 2.0, "speed's error")


func test_a_person_on_foot_kicks_it():
	var person = func():
		var body = CharacterBody3D.new()
		body.add_child(Props.box_shape(Vector3(0.5, 1.4, 0.5)))
		return body
	for way in [["Ball", -1.3], ["Ball/Replica", -2.5]]:
		new_game(250.0)
		await game.gather([1, 2, 3])
		spawn_ball()
		game.spawn("Person", 2, Vector2(0.0, way[1]), 0.0, person)
		await seconds(3.0)
		game.car(way[0], 2).apply_impulse(Vector3.BACK * 300.0)
		await seconds(1.0)
		check_equal(authorities(), [2, 2, 2], "authorities")
		check_greater(game.car("Ball", 1).position.z, 6.0, "the shot's length")


func test_two_hundred_props_at_rest_send_nothing():
	var rates = []
	for count in [0, 200]:
		new_game()
		await game.gather([1, 2])
		for index in count:
			var spot = Vector2(index % 20, index / 20) * 3.0
			game.spawn("Prop%d" % index, 1, spot, 0.0, Props.crate.bind(Vector3.ONE, 20.0), touch)
		await seconds(8.0)
		var before = game.link.get_bytes_sent(1)
		await seconds(10.0)
		rates.append((game.link.get_bytes_sent(1) - before) / 10.0)
	check_less(rates[1] - rates[0], 5.0, "bytes a second for all")


## Two cars chase the ball. Returns each driver's distances from its real path, and its teleports.
func play_match(round_trip, is_served, run_seed, mode = VehicleReplica.TOUCH):
	var scenario = Contacts.scenario("ball_match", run_seed)
	scenario.serve(is_served)
	var run = prepare(scenario, "default", round_trip, run_seed)
	run.populated.connect(func(peer): run.replica(2, peer.id).authority_mode = mode)
	await run.start()
	var result = {gaps = [], teleports = 0, changes = heard(run.replica(2, 1).authority_changed)}
	await seconds(3.0)
	while run.elapsed() < scenario.duration:
		await ticks(1)
		var real = run.replica(2, 1).get_state_at(run.stage.peers[1].network.get_world_time() - 1.0)
		for car in 2:
			var seen = run.track(2, run.driver_of(car)).pose_at(run.elapsed_on(1) - 1.0)
			result.gaps.append(seen.origin.distance_to(real.transform.origin))
	for id in run.peer_ids():
		result.teleports += run.track(2, id).teleports_since(1.0)
	run.free()
	return result


func test_a_match_is_followed_closely_with_no_teleport():
	for is_served in [false, true]:
		var result = await play_match(100.0, is_served, 1_000_000)
		check_greater(result.changes.size(), 0, "transfers")
		check_equal(result.teleports, 0, "teleports")
		check_less(FollowFigures.mean(result.gaps), 0.3, "mean gap")
