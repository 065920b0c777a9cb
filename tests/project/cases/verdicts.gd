extends "res://online_case.gd"
## `crash_confirmed`.

const Contacts = preload("res://addons/vehicle_replica/test_kit/contacts.gd")
const Footprint = preload("res://addons/vehicle_replica/test_kit/footprint.gd")

const DEADLINE = 240


## Stands, and gets out of whatever is pushed into it.
class Walker:
	extends CharacterBody3D

	func _init():
		add_child(Props.box_shape(Vector3(0.5, 1.4, 0.5)))

	func _physics_process(_delta):
		if is_multiplayer_authority():
			move_and_slide()


## By peer, a list that gets the arguments of each verdict, with `name_of` each replica.
func verdicts(stage, name_of = func(replica): return str(replica.get_parent().name)):
	var all = {}
	for id in stage.peers:
		all[id] = []
		stage.peers[id].network.crash_confirmed.connect(
			func(first, second, time, place, speed):
				all[id].append([name_of.call(first), name_of.call(second), time, place, speed])
		)
	return all


## Peer 2's car runs into what peer 3 has at the origin, or passes `aside` of that.
func ram(make, round_trip, aside = 0.0, equip = null, distance = 30.0):
	new_game(round_trip)
	await game.gather([1, 2, 3])
	var all = verdicts(game)
	game.spawn("Victim", 3, Vector2.ZERO, 0.0, make, equip if make == Props.racer else null)
	game.spawn("Car", 2, Vector2(aside, -distance), 15.0, Props.racer, equip)
	await seconds(3.5)
	return all


func test_a_crash_is_ruled_once_and_alike_on_every_peer():
	for equip in [null, Game.serve]:
		for round_trip in [100.0, 250.0]:
			for victim in [[Props.racer, 2.1], [Walker.new, 0.25]]:
				var all = await ram(victim[0], round_trip, 0.0, equip)
				check_equal(
					all[1].map(func(it): return it.slice(0, 2)), [["Car", "Victim"]], "pairs"
				)
				check_equal([all[2], all[3]], [all[1], all[1]], "the clients' verdicts")
				for verdict in all[1]:
					check_less(absf(verdict[3].z + victim[1]), 0.35, "position's error")
					check_less(absf(verdict[4] - 15.0), 1.0, "closing speed's error")


func test_the_closing_speed_is_the_same_wherever_the_blow_falls_between_snapshots():
	for step in 6:
		var all = await ram(Walker.new, 100.0, 0.0, null, 30.0 + step * 0.13)
		check_less(absf(all[1][0][4] - 15.0), 1.5, "closing speed's error")


func test_a_near_miss_is_no_crash():
	for victim in [[Props.racer, 2.1], [Walker.new, 1.45]]:
		check_equal((await ram(victim[0], 250.0, victim[1]))[1], [], "verdicts")


func test_a_crash_is_ruled_offline_and_recorded():
	new_game()
	game.add_peer(1, false).add_child(Props.ground())
	var all = verdicts(game)
	game.spawn("Victim", 1)
	game.spawn("Car", 1, Vector2(0.0, -15.0), 15.0)
	await seconds(2.0)
	check_equal(all[1].size(), 1, "verdicts")
	var crashes = game.network(1).get_recording().get_events().filter(
		func(event): return event.kind == "crash"
	)
	check_equal(crashes.size(), 2, "events, one for each car")
	check_less(absf(crashes[0].time - all[1][0][2]), 0.001, "the event's time, off by")


func test_a_client_cannot_invent_one():
	new_game()
	await game.gather([1, 2, 3])
	var all = verdicts(game)
	game.spawn("Victim", 3)
	game.spawn("Car", 2, Vector2(0.0, -20.0), 15.0)
	game.peers[2].add_child(Props.block(Vector3(8, 4, 1), Transform3D(Basis(), Vector3(0, 0, -4))))
	await seconds(2.0)
	var crash = PackedFloat64Array([game.network(2).get_world_time(), 0, 0, 0, 20])
	for id in [1, 3]:
		var message = PackedByteArray([WIRE_VERSION, 24, 0, 1]) + crash.to_byte_array()
		game.network(2).rpc_id(id, "_receive_message", message)
	await seconds(1.0)
	for id in [1, 3]:
		check_equal(all[id], [], "verdicts")
		check_equal(game.network(id).get_stats().dropped.not_authority, 1, "forgeries dropped")


func separation(run, pair, time):
	var poses = pair.map(func(actor): return run.track(actor).pose_at(time))
	return Footprint.separation(poses[0], Props.CAR_SIZE, poses[1], Props.CAR_SIZE)


## When the authorities' own paths close at 3 m/s or more, from half a metre apart to touching.
func meetings(run, pair):
	var found = []
	var was_apart = false
	for time in run.track(0).times.slice(60, -60):
		var apart = separation(run, pair, time)
		if was_apart and apart < 0.05:
			was_apart = false
			if separation(run, pair, time - 0.05) - apart > 3.0 * 0.05:
				found.append(time)
		was_apart = was_apart or apart > 0.5
	return found


## For each real car, by the times of its track: its linear and angular velocity.
func real_velocities(run):
	var all = run.scenario.actors.map(func(_actor): return {})
	var note = func(peer):
		for actor in all.size():
			if run.authority_of(actor) == peer.id:
				var body = run.body(actor)
				var time = run.track(actor).times[-1]
				all[actor][time] = [body.linear_velocity, body.angular_velocity]
	run.stage.ticked.connect(note)
	return all


func start_derby(round_trip, is_served, run_seed, line = SimulatedLink.LINE_WIRED):
	var scenario = Contacts.scenario("derby", run_seed)
	scenario.serve(is_served)
	var run = prepare(scenario, "default", round_trip, run_seed)
	run.stage.line = line
	await run.start()
	return run


## Plays a started run to its end. Gives each peer's verdicts, timed from its start.
func play_out(run):
	var actors = {}
	for id in run.stage.peers:
		range(6).map(func(actor): actors[run.replica(actor, id)] = actor)
	var all = verdicts(run.stage, func(replica): return actors[replica])
	await seconds(run.scenario.duration - run.elapsed())
	var start = run.stage.peers[1].network.get_world_time() - run.elapsed_on(1)
	for id in all:
		for verdict in all[id]:
			verdict[2] -= start
	return all


## Counts the verdicts and the paths' meetings in one derby, and those of each that the other lacks.
func derby(round_trip, is_served, run_seed):
	var run = await start_derby(round_trip, is_served, run_seed)
	var all = await play_out(run)
	var count = Vector4i(all[1].size(), 0, 0, 0)
	for id in all:
		check_equal(all[id], all[1].slice(0, all[id].size()), "peer %d's verdicts" % id)
	for verdict in all[1]:
		count.y += int(separation(run, verdict.slice(0, 2), verdict[2]) > 0.5)
	for one in 6:
		for two in one:
			var ruled = all[1].filter(
				func(it): return one in it.slice(0, 2) and two in it.slice(0, 2)
			)
			for time in meetings(run, [one, two]):
				count.z += 1
				count.w += int(not ruled.any(func(it): return absf(it[2] - time) < 0.5))
	run.free()
	return count


## `DERBIES=10` plays that many of each kind.
func test_the_derbys_verdicts_agree_with_the_authorities_paths():
	var total = Vector4i.ZERO
	for kind in [[100.0, false], [250.0, false], [250.0, true]]:
		var count = Vector4i.ZERO
		for index in maxi(1, int(OS.get_environment("DERBIES"))):
			count += await derby(kind[0], kind[1], 1_000_000 + index)
		print("%s: verdicts, false ones, meetings and missed ones %s" % [kind, count])
		total += count
	check_greater(total.z, 20, "meetings")
	check_less(100.0 * (total.y + total.w) / (total.x + total.w), 1.0, "disagreements in 100")


## The highest speed at which the real bodies' points at a verdict's place close, along the side
## that separates the two best, up to its time. It goes by their `velocities`, since the engine also
## shifts bodies with no speed.
func real_closing_speed(run, velocities, verdict):
	var speeds = []
	for back in range(-1, 5):
		var time = verdict[2] - back / 60.0
		var poses = []
		var at_place = []
		for actor in verdict.slice(0, 2):
			var track = run.track(actor)
			var velocity = velocities[actor][track.times[track.index_at(time)]]
			poses.append(track.pose_at(time))
			at_place.append(velocity[0] + velocity[1].cross(verdict[3] - poses[-1].origin))
		var axis = Footprint.separating_axis(poses[0], Props.CAR_SIZE, poses[1], Props.CAR_SIZE)
		speeds.append((at_place[0] - at_place[1]).dot(axis))
	return speeds.max()


func test_the_closing_speed_is_the_real_one_on_every_line():
	var errors = PackedFloat64Array()
	for line in 5:
		for index in maxi(1, int(OS.get_environment("DERBIES"))):
			var is_served = (line + index) % 2 == 1
			var run = await start_derby(100.0, is_served, 1_000_000 + 5 * index + line, line)
			var velocities = real_velocities(run)
			for verdict in (await play_out(run))[1]:
				var real = real_closing_speed(run, velocities, verdict)
				errors.append(absf(verdict[4] - real) / maxf(1.0, 0.25 * real))
				if errors[-1] > 1.0:
					print("line %d: ruled %.1f m/s, really %.1f" % [line, verdict[4], real])
			run.free()
	errors.sort()
	check_greater(errors.size(), 50, "verdicts")
	# A few blows are known to be ruled too soft. Of a hundred, the 99th percentile is the worst.
	var guards = [1.4, 1.55] if OS.get_environment("DERBIES") == "10" else [1.7, 2.02]
	var error = errors[int(errors.size() * 0.99)]
	check_missed(error, 1.0, guards[int(not is_jolt())], "99th percentile, in 25% or 1 m/s")
	check_less(errors[int(errors.size() * 0.9)], 1.0, "90th percentile")
