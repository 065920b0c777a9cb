extends SceneTree
## The benchmark's worker for traffic. Its arguments are the first seed and the number of crashes,
## and it prints one line of JSON for each measurement.

const Trials = preload("traffic_trials.gd")
const SEEDS = 6
const TICKS = 1200

var trials = Trials.new()


func _initialize():
	await process_frame
	root.add_child(trials)
	var first_seed = OS.get_cmdline_user_args()[0].to_int()
	var without = await _city(0)
	var with = await _city(2000)
	say(
		"city", {"cars": with.cars, "bytes": with.bytes - without.bytes, "ms": with.ms - without.ms}
	)
	say("late", await trials.late_joiner(600.0))
	for index in OS.get_cmdline_user_args()[1].to_int():
		trials.run_seed = first_seed + index
		say("crash", await trials.crash())
	trials.loss = 0.1
	for index in SEEDS:
		trials.run_seed = first_seed + index
		say("passing", await trials.passing(16.0))
	quit()


## A host and a client who drives at the edge of a city of crossing loops, with a camera in it
## that has all of it in range. The time is for one peer.
func _city(cars):
	var scenario = Trials.Drives.cruise(0.0)
	scenario.actors[0].authority = 2
	scenario.actors[0].start.origin.x = -950.0
	scenario.scenery.assign([_streets.bind(cars), func(): return Camera3D.new()])
	var run = Trials.Run.new(scenario, Trials.Replication.new(), trials.round_trip_ms, 1)
	run.recording = false
	root.add_child(run)
	await run.start()
	await run.stage.run_for(5.0)
	var sent = func(): return run.stage.link.get_bytes_sent(1) + run.stage.link.get_bytes_sent(2)
	var before = [sent.call(), Time.get_ticks_usec()]
	await run.stage.run_for(TICKS / 60.0)
	var result = {
		"ms": (Time.get_ticks_usec() - before[1]) / 1000.0 / TICKS / 2.0,
		"bytes": sent.call() - before[0],
		"cars": Trials.drawn(Trials.on(run, 2)) if cars else 0,
	}
	run.free()
	return result


func _streets(cars):
	if not cars:
		return Node.new()
	var traffic = VehicleTraffic.new()
	traffic.name = "Traffic"
	traffic.draw_radius = 3000.0
	for index in 144:
		var corner = Vector2(index % 12 - 4, floori(index / 12.0) - 6) * 200.0
		for area in [Rect2(0, 60, 180, 60), Rect2(60, 0, 60, 180)]:
			traffic.add_child(Trials.block(Rect2(corner + area.position, area.size), cars / 128.0))
	return traffic


func say(subject, figures):
	for name in figures:
		var value = minf(float(figures[name]), 1e9)
		print(
			"FIGURE ", JSON.stringify([trials.round_trip_ms, subject, name, value], "", true, true)
		)
