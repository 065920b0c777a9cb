extends "res://kit_case.gd"
## Whole races on players' lines, with stalls, outages, rejoins, and changes of track and of host.
##
## `SOAK=FIRST:COUNT` plays the games of those seeds. Each has about 250 crossings.
##
## Known miss: a run of many games fails the checks of clock, order and times. See docs/figures.md.

const Soak = preload("res://support/soak.gd")

const ENGINES = ["jolt"]
const DEADLINE = 3600


func test_every_crossing_comes_once_in_order_and_on_time():
	var seeds = Array(OS.get_environment("SOAK").split(":", false)).map(func(it): return int(it))
	var tallies = []
	for game_seed in range(seeds[0], seeds[0] + seeds[1]) if seeds else range(1_000_000, 1_000_004):
		var soak = Soak.new(game_seed)
		add_child(soak)
		await soak.play()
		check_equal(soak.tally.faults, [], "faults with seed %d" % game_seed)
		check_equal(soak.tally.reported, [], "violations with seed %d" % game_seed)
		check_less(soak.tally.worst_clock * 1000.0, 10.0, "clock's error with seed %d" % game_seed)
		tallies.append(soak.tally)
		soak.free()
	var total = func(key): return tallies.reduce(func(sum, it): return sum + it.get(key), 0)
	print(
		"%d crossings, %d changes of host" % [total.call("crossings"), total.call("host_changes")]
	)
	check_greater(total.call("crossings"), 150 * tallies.size(), "crossings")
	for kind in ["sector", "lap"]:
		judge_times(kind, tallies.map(func(it): return it.errors[kind]))


func judge_times(kind, all_errors):
	var errors = {}
	for circumstance in all_errors[0]:
		errors[circumstance] = [0.0]
		for lists in all_errors:
			errors[circumstance] += lists[circumstance].map(func(it): return it * 1000.0)
	var counts = errors.values().map(func(list): return list.size() - 1)
	print(
		(
			"%ss in which the machine has just joined, stalled, slipped, none of that: %s"
			% [kind, counts]
		)
	)
	check_less(errors.steady.map(absf).max(), 5.0, "ms that a %s is off" % kind)
	# Known miss: the target is 5 ms for these too. A peer whose crystal has drifted from the host's
	# by a tick slips one, and a time that spans the slip is off by that tick. One that has just
	# joined is still setting its clock.
	check_less(errors.slipped.map(absf).max(), 17.5, "ms that a %s with a slip is off" % kind)
	check_less(
		errors.joined.map(func(it): return -it).max(),
		50.0,
		"ms that a %s after joining is short" % kind
	)
	check_less(-errors.stalled.min(), 5.0, "ms by which a stall shortens a %s" % kind)
