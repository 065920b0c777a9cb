extends "res://kit_case.gd"
## One seeded run of each contact scenario. The limits are the benchmark's targets; where it has
## none, the gaps are held to those of a pack race.

const ContactFigures = preload("res://addons/vehicle_replica/test_kit/contact_figures.gd")
const Contacts = preload("res://addons/vehicle_replica/test_kit/contacts.gd")

const DEADLINE = 120
const SEED = 500_000


## Plays at most `longest` seconds of it. The runs are freed with the test.
func measure(
	kind, round_trip, is_served = false, longest = INF, method = "default", run_seed = SEED
):
	var scenario = Contacts.scenario(kind, run_seed)
	scenario.duration = minf(scenario.duration, longest)
	scenario.serve(is_served)
	var runs = []
	for each in [method, ""]:
		var run = prepare(scenario, each, round_trip, run_seed)
		run.populated.connect(func(peer): peer.network.recording_seconds = 0.0)
		await run.play()
		remove_child(run)
		tree_exiting.connect(run.free)
		runs.append(run)
		await get_tree().process_frame
	return ContactFigures.new(runs[0], runs[1])


## The middle one by `figure` of three runs in a row, for a scenario in which one run says little.
func measure_typical(kind, is_served, figure):
	var all = []
	for index in 3:
		all.append(await measure(kind, 100.0, is_served, 6.0, "default", SEED + index))
	all.sort_custom(func(one, two): return one.call(figure) < two.call(figure))
	return all[1]


## The largest gap has a `guard` where it is known to miss its limit.
func check_gaps(figures, label, mean, largest, guard = 0.0):
	check_less(figures.gap(), mean, label + ": mean gap")
	check_missed(figures.worst_gap(), largest, maxf(largest, guard), label + ": largest gap")
	check_equal(figures.teleports, 0, label + ": teleports")


func test_cars_that_lean_on_each_other_stay_apart():
	for limits in [[100.0, 1.6, 5.0], [250.0, 1.3, INF]]:
		var figures = await measure("leaning", limits[0], false, limits[2])
		check_greater(figures.least_distance(), limits[1], "least distance at %d ms" % limits[0])
		check_greater(figures.touching, 0.3, "share of ticks touching")


func test_bump_drafting_and_shoving():
	for kind in ["bump_draft", "shoving"]:
		var figures = await measure(kind, 100.0, false, 6.0)
		check_gaps(figures, kind, 0.12, 1.5)
		# The cars are 4.2 m long, and may overlap as much as cars that lean.
		check_greater(figures.least_distance(), 4.0, kind + ": least distance")
		check_greater(figures.touching, 0.05, kind + ": share of ticks touching")


func test_a_derby():
	var figures = await measure_typical("derby", false, "worst_gap")
	check_gaps(figures, "derby", 0.12, 1.5)
	check_greater(figures.touching, 0.05, "share of ticks touching")


func test_a_tow_goes_as_far_as_offline_and_does_not_jerk():
	for kind in Contacts.KitTows.KINDS:
		var figures = await measure(kind, 100.0, false, 6.0)
		check_less(figures.travel_error(), 0.15, kind + ": distance against offline")
		check_less(figures.extra_surge(), 3.0, kind + ": extra surge")


func test_a_stiff_tow_is_stable_on_a_poor_link():
	for kind in ["tow_cable", "tow_joint"]:
		var figures = await measure(kind, 250.0)
		check_less(figures.extra_surge(), 0.8, kind + ": extra surge")
		check_less(figures.speed_ratio(), 1.5, kind + ": top speed against offline")
		check_equal(figures.teleports, 0, kind + ": teleports")


func test_a_boost_that_every_peer_gives_is_kept():
	for limits in [[100.0, 0.4], [250.0, 0.8]]:
		var figures = await measure("boost_pad", limits[0])
		check_less(figures.worst_gap(), limits[1], "largest gap at %d ms" % limits[0])


## On GodotPhysics3D, a ball that is pinched leaves another way on each peer for a moment.
func test_two_cars_play_a_ball():
	var guards = [0.0, 0.0] if is_jolt() else [6.6, 10.2]
	var by_driver = await measure_typical("ball_match", false, "gap")
	check_gaps(by_driver, "driver", 0.12, 1.5, guards[0])
	check_less(FollowFigures.percentile(by_driver.gaps, 0.5), 0.12, "driver: median gap")
	var by_server = await measure_typical("ball_match", true, "gap")
	check_gaps(by_server, "server", 0.3, 4.0, guards[1])
	check_less(FollowFigures.percentile(by_server.gaps, 0.5), 0.12, "server: median gap")


func test_a_well_hit_ball_does_not_jump_back():
	for is_served in [false, true]:
		var figures = await measure("ball_shot", 250.0, is_served)
		check_less(figures.jump_back(), 0.1, "jump back")
		check_gaps(figures, "server" if is_served else "driver", 0.3, 4.0)


func test_a_replica_stays_in_a_loop():
	var figures = await measure("loop", 250.0)
	check_equal(figures.outside_loop(), 0.0, "distance outside")
	check_gaps(figures, "loop", 0.3, 4.0)


func test_no_replication_fails():
	check_greater((await measure("boost_pad", 100.0, false, 2.0, "none")).gap(), 100.0, "gap")
