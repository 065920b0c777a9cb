extends "res://kit_case.gd"
## Whether a replica moves as the real vehicle does.

const Trials = preload("res://support/look_trials.gd")

const DEADLINE = 240
const SEED = 600_000
## By the round trip and then the mode: the limits of slide, turning, wag and gap.
const TARGETS = {
	100.0: [[0.5, 1.7, 1.7, 0.13], [0.5, 1.7, 1.7, 0.15]],
	200.0: [[0.7, 1.9, 1.9, 0.32], [1.0, 2.0, 2.0, 0.35]],
}
const UPLOADS = [1500.0, 2500.0]

var trials = Trials.new()


func _ready():
	trials.run_seed = SEED
	trials.duration = 20.0
	add_child(trials)


## `wag_guard` is for a wag that is known to miss its target.
func check_look(vehicle, style, round_trip, mode, wag_guard = 0.0):
	trials.round_trip_ms = round_trip
	trials.is_served = mode == VehicleReplica.SERVER
	var figures = await trials.measure(vehicle, style)
	var limits = TARGETS[round_trip][mode]
	var subject = "%s, %s, %d ms, mode %d: " % [vehicle, style, round_trip, mode]
	check_less(figures.slide, limits[0], subject + "slide")
	check_less(figures.turning, limits[1], subject + "turning")
	check_missed(figures.wag, limits[2], maxf(limits[2], wag_guard), subject + "wag")
	check_less(figures.gap, limits[3], subject + "gap")
	check_less(figures.upload, UPLOADS[mode], subject + "upload")


func test_a_car_under_taps():
	for round_trip in TARGETS:
		await check_look("car", "taps", round_trip, VehicleReplica.DRIVER)
		await check_look("car", "taps", round_trip, VehicleReplica.SERVER)


func test_a_car_under_other_drivers():
	await check_look("car", "no_ramp", 200.0, VehicleReplica.DRIVER)
	await check_look("car", "holds", 100.0, VehicleReplica.DRIVER, 2.6)
	await check_look("car", "wheel", 100.0, VehicleReplica.DRIVER, 2.6)


func test_other_vehicles_under_taps():
	for vehicle in ["truck", "bike", "ray_car"]:
		await check_look(vehicle, "taps", 100.0, VehicleReplica.DRIVER)
	await check_look("sphere_car", "taps", 100.0, VehicleReplica.DRIVER, 2.2)


## The news takes 0.12 s through the host, and no key can be shown before that.
func test_the_front_wheels_turn_smoothly_and_as_soon_as_the_news_comes():
	var run = trials.prepare(await trials.scenario("car", "taps"))
	await run.start()
	await seconds(Trials.SETTLING)
	var real = []
	var shown = []
	for tick in 920:
		await ticks(1)
		real.append(run.body(0).steering)
		shown.append(run.body(0, 3).steering)
	var largest_step = func(angles):
		return range(900).map(func(at): return absf(angles[at + 1] - angles[at])).max()
	check_less(largest_step.call(shown), 1.5 * largest_step.call(real), "largest step")
	var error_if_late = func(by):
		return FollowFigures.mean(range(900).map(func(at): return absf(shown[at + by] - real[at])))
	var errors = range(20).map(error_if_late)
	check_less(errors.find(errors.min()) / 60.0, 0.145, "lateness")


func test_a_key_passes_through_the_host_with_no_wait():
	var drive = await trials.scenario("car", "no_ramp")
	var run = trials.prepare(drive)
	run.stage.link.loss = 0.0
	run.stage.link.jitter = 0.0
	await run.start()
	await seconds(Trials.SETTLING)
	drive.actors[0].drive = func(_body, _time): pass
	var waits = []
	for press in 9:
		run.body(0).steering = 0.0
		await ticks(90 + press)
		run.body(0).steering = 0.06 if press % 2 else -0.06
		var wait = 0
		while absf(run.body(0, 3).steering) < 0.01 and wait < 60:
			await ticks(1)
			wait += 1
		waits.append(wait)
	# The two ways take 6 ticks.
	check_less(waits.max(), 10, "ticks until the wheels move, of %s" % [waits])
