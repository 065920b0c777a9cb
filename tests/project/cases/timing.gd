extends "res://kit_case.gd"


func interleaved(scenario, tick_rates = {}):
	var run = Run.new(scenario, Replication.new(), 100.0, 1)
	run.stage.interleaved = true
	run.tick_rates.assign(tick_rates)
	run.spectators.assign(tick_rates.keys())
	add_child(run)
	await run.start()
	return run


func test_peers_at_30_60_and_120_ticks_a_second():
	var rates = {1: 60.0, 2: 30.0, 3: 120.0}
	for authority in rates:
		var slalom = Drives.scenario("slalom")
		slalom.actors[0].authority = authority
		var run = await interleaved(slalom, rates)
		await run.stage.run_for(6.0)
		for peer in rates.keys().filter(func(id): return id != authority):
			# A tick of travel at 120 a second is 0.17 m.
			check_less(
				following(run, 2.0, INF, peer).gap(), 0.17, "gap of %d on %d" % [authority, peer]
			)
		run.free()


func test_the_gap_is_normal_within_3_s_of_a_stall():
	for stalled in [1, 2]:
		for authority in [1, 2]:
			var circle = Drives.scenario("circle")
			circle.actors[0].authority = authority
			var run = await interleaved(circle)
			await run.stage.run_for(3.0)
			run.stage.peers[stalled].next_tick += 5.0
			await run.stage.run_for(13.0)
			var worst = following(run, 11.0, INF, 3 - authority).worst_gap()
			check_less(
				worst, 0.15, "largest gap of %d's car after %d stalls" % [authority, stalled]
			)
			run.free()


func test_a_clock_that_runs_fast():
	var run = await interleaved(Drives.scenario("circle"))
	run.stage.peers[2].clock_rate = 1.001
	await run.stage.run_for(60.0)
	check_less(following(run, 3.0).worst_gap(), 0.15, "largest gap")


func test_the_tree_is_paused_and_resumed():
	var run = prepare(Drives.scenario("circle"))
	await run.start()
	await seconds(3.0)
	get_tree().paused = true
	await seconds(4.0)
	get_tree().paused = false
	await seconds(6.0)
	check_less(following(run, 10.0).worst_gap(), 0.1, "largest gap from 3 s after")


func test_a_respawn_is_one_jump_on_every_peer_under_20_percent_loss():
	for caller in [1, 2]:
		for run_seed in 5:
			var drive = Drives.cruise(20.0)
			drive.actors[0].authority = 2
			var run = prepare(drive, "default", 100.0, run_seed)
			run.spectators.assign([3])
			await run.start()
			await seconds(2.0)
			run.stage.link.loss = 0.2
			run.stage.peers[1].network.teleport_validator = func(_peer, _replica, _to): return true
			var jumps = [1, 2, 3].map(func(peer): return emissions(run.replica(0, peer).teleported))
			run.replica(0, caller).teleport(Props.standing(Vector2(200, 0), 0.0))
			await seconds(3.0)
			check_equal(jumps.map(func(seen): return seen.size()), [1, 1, 1], "jumps")
			for peer in [1, 2, 3]:
				var track = run.track(0, peer)
				var xs = track.poses.slice(track.index_at(1.0)).map(
					func(pose): return roundi(pose.origin.x / 2.0)
				)
				check_equal(
					xs.count(0) + xs.count(100), xs.size(), "ticks spent in one of the two places"
				)
				check(xs.rfind(0) < xs.find(100), "it must not jump back")
			check_less(gap(run, 0, 2, 3), 0.3, "gap")
			run.free()


func test_a_short_teleport_is_a_jump_too():
	var run = prepare(Drives.cruise(10.0))
	await run.start()
	await seconds(2.0)
	var jumps = emissions(run.replica(0, 2).teleported)
	run.replica(0).teleport(
		run.body(0).transform.translated(Vector3.RIGHT * 3.0), Vector3.BACK * 10.0
	)
	await seconds(0.2)
	check_equal(jumps.size(), 1, "jumps")
	check_less(gap(run), 0.1, "gap")


func test_another_time_scale_than_the_hosts_gets_a_hint():
	var run = await interleaved(Drives.scenario("circle"))
	expect_message("Engine.time_scale differs from the host's")
	# The stage gives it a time scale of 0.5, and no more ticks than before.
	run.stage.peers[2].tick_rate = 120.0
	run.stage.peers[2].clock_rate = 0.5
	await run.stage.run_for(5.0)
	check_greater(run.stage.peers[2].network.get_stats().clock_jumps, 3, "jumps of the clock")
