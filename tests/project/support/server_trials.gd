extends Node
## What the scene tests and the benchmark measure of server authority. Peer 2 drives.

const CrashFigures = preload("res://addons/vehicle_replica/test_kit/crash_figures.gd")
const Crashes = preload("res://addons/vehicle_replica/test_kit/crashes.gd")
const Drives = preload("res://addons/vehicle_replica/test_kit/drives.gd")
const FollowFigures = preload("res://addons/vehicle_replica/test_kit/follow_figures.gd")
const Replication = preload("res://addons/vehicle_replica/test_kit/replication.gd")
const Run = preload("res://addons/vehicle_replica/test_kit/run.gd")
const Scenario = preload("res://addons/vehicle_replica/test_kit/scenario.gd")
const Vehicle = preload("res://addons/vehicle_replica/test_kit/vehicle.gd")

## The driver takes over from the host in this time, which is not measured.
const SETTLING = 2.0
const PUSH_TIME = 4.0

var round_trip_ms = 100.0
var run_seed = 1


## A slalom of a car or, with a step function, of the example's aircraft.
static func slalom(is_stepped):
	var scenario = Scenario.new() if is_stepped else Drives.scenario("slalom")
	if is_stepped:
		var vehicle = Vehicle.new()
		vehicle.scene = load("res://examples/aircraft/aircraft.tscn")
		var actor = scenario.add_actor(vehicle)
		actor.start.origin.y = 300.0
		actor.start_velocity = Vector3.BACK * 35.0
		actor.drive = func(body, time):
			body.throttle = 0.7 + 0.3 * sin(time)
			body.pitch = 0.4 * sin(time * 1.3)
			body.roll = cos(time * 2.0)
	scenario.actors[0].authority = 2
	scenario.serve()
	return scenario


func prepare(scenario, is_online = true):
	var run = Run.new(scenario, Replication.new() if is_online else null, round_trip_ms, run_seed)
	run.stage.link.loss = 0.05
	add_child(run)
	return run


func follow(is_stepped):
	var run = prepare(slalom(is_stepped))
	await run.play()
	var figures = FollowFigures.new(run.track(0, 2), run.track(0), SETTLING)
	var result = {
		"gap": figures.gap(),
		"upload": run.bytes_per_second(2),
		"lead": run.stage.peers[2].network.get_stats().lead,
	}
	run.free()
	return result


## The mean distance from the server's vehicle to the same one as a second driver sees it.
func other(is_stepped):
	var scenario = slalom(is_stepped)
	scenario.actors.append(slalom(is_stepped).actors[0])
	scenario.actors[1].authority = 3
	scenario.actors[1].start.origin.x += 40.0
	var run = prepare(scenario)
	await run.play()
	var gap = FollowFigures.new(run.track(0, 3), run.track(0), SETTLING).gap()
	run.free()
	return gap


## Ticks from a sudden control to the first tick in which the driver's vehicle goes another way.
func response(is_stepped, is_online):
	var scenario = slalom(is_stepped)
	var seen = {"ticks": 0, "answer": INF}
	scenario.duration = 3.5
	scenario.actors[0].drive = func(body, time):
		if time > 3.0:
			body.set("roll" if is_stepped else "steering", 0.3)
			if absf(body.angular_velocity.dot(body.basis[2 if is_stepped else 1])) > 0.015:
				seen.answer = minf(seen.answer, seen.ticks)
			seen.ticks += 1
	var run = prepare(scenario, is_online)
	await run.play()
	run.free()
	return seen.answer


## The share of ticks in which the server's car has other steering than the driver's had.
func wrong_controls(duration):
	var scenario = slalom(false)
	scenario.duration = duration
	scenario.actors[0].drive = func(body, time):
		body.steering = (roundi(time * 60.0) % 50 - 25) * 0.002
	var run = prepare(scenario)
	run.recording = false
	var steering = {1: {}, 2: {}}
	await run.start()
	run.stage.ticked.connect(
		func(peer):
			var tick = roundi(run.elapsed_on(peer.id) * 60.0)
			steering[peer.id].get_or_add(tick, run.body(0, peer.id).steering)
	)
	await run.stage.run_for(duration)
	var all = steering[1].keys().filter(func(tick): return tick > SETTLING * 60.0)
	var wrong = all.filter(
		func(tick): return not absf(steering[1][tick] - steering[2].get(tick, INF)) < 0.001
	)
	run.free()
	return float(wrong.size()) / all.size()


## The host alone changes the velocity by 5 m/s, in a direction that the seed chooses.
func push(is_stepped):
	var scenario = slalom(is_stepped)
	scenario.duration = PUSH_TIME + 3.0
	var run = prepare(scenario)
	await run.start()
	await run.stage.run_for(PUSH_TIME)
	var jumps = []
	run.replica(0, 2).teleported.connect(jumps.append.bind(1))
	var body = run.body(0)
	body.apply_central_impulse(Vector3(5, 0, 0).rotated(Vector3.UP, run_seed * 2.4) * body.mass)
	# The earliest that the news can arrive, in the driver's time.
	var news = run.elapsed() + run.stage.peers[2].network.get_stats().lead + round_trip_ms / 2000.0
	await run.stage.run_for(3.0)
	var shown = run.track(0, 2)
	var real = run.track(0)
	var step = 0.0
	for index in range(shown.index_at(news), shown.index_at(news + 1.5)):
		var extra = shown.velocity(index) - real.velocity(real.index_at(shown.times[index]))
		step = maxf(step, extra.length() / 60.0)
	var result = {
		"largest": FollowFigures.new(shown, real, PUSH_TIME).worst_gap(),
		"left": FollowFigures.new(shown, real, news + 1.0).worst_gap(),
		"step": step,
		"jumps": jumps.size(),
	}
	run.free()
	return result


## In a "mixed" crash, only the first vehicle is served.
func crash(kind, mode):
	var scenario = Crashes.scenario(kind, "relayed" if mode == "mixed" else mode, run_seed)
	scenario.serve()
	scenario.duration += 0.2
	var reference = null
	if mode == "mixed":
		scenario.actors[1].served = false
		reference = prepare(scenario, false)
		await reference.play()
		remove_child(reference)
	var run = prepare(scenario)
	await run.play()
	var apart = 0.0
	for actor in scenario.actors.size():
		if run.driver_of(actor) != run.authority_of(actor):
			var shown = run.track(actor, run.driver_of(actor))
			apart = maxf(apart, FollowFigures.new(shown, run.track(actor), SETTLING).worst_gap())
	var result = {
		"apart": apart,
		"energy": CrashFigures.energy_gain(run, reference if reference else run),
		"crashed": not run.track(0).touches.is_empty(),
	}
	run.free()
	if reference:
		reference.free()
	return result
