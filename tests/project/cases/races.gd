extends "res://kit_case.gd"
## Short seeded pack races, against the benchmark's targets.

const Circuit = preload("res://addons/vehicle_replica/test_kit/circuit.gd")
const RaceFigures = preload("res://addons/vehicle_replica/test_kit/race_figures.gd")
const Races = preload("res://addons/vehicle_replica/test_kit/races.gd")

const DEADLINE = 180
const SEED = 500_000


func figures_of(track, seconds_raced, method, round_trip = 100.0, is_served = false):
	var scenario = Races.scenario(track, SEED)
	scenario.duration = Races.COUNTDOWN + seconds_raced
	scenario.serve(is_served)
	var run = prepare(scenario, method, round_trip, SEED)
	run.populated.connect(func(peer): peer.network.recording_seconds = 0.0)
	await run.play()
	var figures = RaceFigures.new(run)
	run.free()
	return figures


## The limits are for the mean gap, its 99th percentile and the largest.
func check_race(figures, limits):
	check_less(figures.gap(), limits[0], "mean gap")
	check_less(figures.high_gap(), limits[1], "99th percentile")
	check_less(figures.worst_gap(), limits[2], "largest gap")
	check_equal(figures.spins, 0, "spins")
	check_equal(figures.teleports, 0, "teleports")
	check_greater(figures.touching, 0.05, "share of ticks touching")


func test_a_pack_on_the_oval():
	var figures = await figures_of("oval", 15.0, "default")
	check_race(figures, [0.12, 0.45, 1.5])
	check_less(figures.clock_error, 1.0 / 60.0, "clock error")


func test_a_pack_on_the_road_under_server_authority():
	var figures = await figures_of("road", 9.0, "default", 100.0, true)
	check_race(figures, [0.12, 0.5, 2.0])


func test_offline_the_pack_touches_and_nobody_spins():
	for track in Circuit.KINDS:
		var figures = await figures_of(track, 15.0, "")
		check_equal([figures.spins, figures.failure()], [0, ""], "spins and failure")
		check_greater(figures.touching, 0.1, "share of ticks touching")
		check_greater(figures.distance, 250.0, "distance")


## Uncapped, this host sends about 27 kB a second with all headers, and the gap is 0.06 m.
func test_a_pack_stays_close_when_the_host_may_send_half_as_much():
	var scenario = Races.scenario("oval", SEED)
	scenario.duration = Races.COUNTDOWN + 10.0
	var run = prepare(scenario, "default", 100.0, SEED)
	run.populated.connect(func(peer): peer.network.total_bytes_per_second = 14_000)
	await run.play()
	check_less(run.bytes_per_second(1), 14_000, "the host's bytes a second")
	check_less(RaceFigures.new(run).gap(), 0.1, "mean gap")
	run.free()
