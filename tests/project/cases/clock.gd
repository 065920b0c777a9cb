extends "res://kit_case.gd"

const ENGINES = ["jolt"]


## The clock's mean error over the half second from 2 s after joining, in milliseconds.
func error_after_joining(host_rate, client_rate, run_seed):
	var random = RandomNumberGenerator.new()
	random.seed = run_seed
	var stage = Stage.new(100.0, run_seed)
	stage.interleaved = true
	add_child(stage)
	stage.add_peer(1).tick_rate = host_rate
	await stage.run_for(random.randf_range(0.3, 1.5))
	var client = stage.add_peer(2)
	client.tick_rate = client_rate
	client.next_tick += random.randf() / client_rate
	await stage.run_for(2.0)
	var ahead = {1: [], 2: []}
	stage.ticked.connect(func(peer): ahead[peer.id].append(peer.network.get_time() - stage.time))
	await stage.run_for(0.5)
	stage.free()
	check_less(absf(ahead[2].size() - client_rate / 2.0), 2.0, "ticks off the client's rate")
	await ticks(2)
	return FollowFigures.mean(ahead[2].map(func(value): return absf(value - ahead[1][0]))) * 1000.0


func test_it_is_within_3_ms_of_the_hosts_2_s_after_joining():
	for rates in [[60, 60], [60, 30], [60, 120], [30, 120], [120, 50]]:
		var errors = []
		for run_seed in 12:
			errors.append(await error_after_joining(rates[0], rates[1], run_seed))
		check_less(FollowFigures.mean(errors), 3.0, "ms, host at %d and client at %d" % rates)


func test_it_runs_on_while_the_tree_is_paused():
	var run = prepare(Drives.cruise(10.0))
	await run.start()
	await seconds(2.0)
	var networks = run.stage.peers.values().map(func(peer): return peer.network)
	var before = networks[0].get_time()
	get_tree().paused = true
	await seconds(2.0)
	check_less(absf(networks[0].get_time() - before - 2.0), 0.001, "seconds lost")
	check_less(absf(networks[1].get_time() - networks[0].get_time()), 0.003, "seconds apart")
