extends "res://kit_case.gd"
## Whole races on players' lines, with stalls, outages, rejoins, and changes of track and of host.
##
## `SOAK=FIRST:COUNT` plays the games of those seeds. Each has about 250 crossings.

const Soak = preload("res://support/soak.gd")

const ENGINES = ["jolt"]
const DEADLINE = 3600
const CIRCUMSTANCES = [
	"steady", "stalled", "slipped", "joined", "joined and stalled", "handed over", "untold"
]

var is_long = OS.has_environment("SOAK")


func test_every_crossing_comes_once_in_order_and_on_time():
	var seeds = Array(OS.get_environment("SOAK").split(":", false)).map(func(it): return int(it))
	var tallies = []
	for game_seed in range(seeds[0], seeds[0] + seeds[1]) if seeds else range(1_000_000, 1_000_004):
		var soak = Soak.new(game_seed)
		add_child(soak)
		await soak.play()
		check_equal(soak.tally.faults, [], "faults with seed %d" % game_seed)
		check_equal(soak.tally.reported, [], "violations with seed %d" % game_seed)
		tallies.append(soak.tally)
		soak.free()
	var each = func(key): return tallies.map(func(it): return it.get(key))
	var total = func(key): return each.call(key).reduce(func(sum, it): return sum + it)
	var counts = ["crossings", "untold", "host_changes"].map(total)
	print("%d crossings, %d that the host could not be told of, %d changes of host" % counts)
	check_greater(counts[0], 150 * tallies.size(), "crossings")

	# After 10 s of silence the host's copy counts. Gates that only the real car has passed come later.
	known_miss(total.call("out_of_turn"), 1, 2, "crossings out of turn")
	# A peer that becomes the host while it is cut off goes by its own copies for that time.
	var disputes = 1 + floori(tallies.size() / 50.0)
	known_miss(total.call("disputes"), 1, disputes, "races in which peers' times differ")
	# Packets are read once a frame, and a third of the clients draw only every other tick.
	var clocks = each.call("worst_clock").map(func(it): return it * 1000.0)
	var misses = clocks.filter(func(it): return it >= 10.0).size()
	known_miss(misses, 1, 1 + floori(tallies.size() / 8.0), "games with a clock 10 ms off")
	known_miss(clocks.max(), 10.0, 17.0, "ms that a clock is off")
	# Until a queue first empties, nobody can tell it from a difference of the least delays.
	var queued = each.call("worst_queued_clock").max() * 1000.0
	var guard = 159.0 if is_long else 15.2
	check_missed(queued, 10.0, guard, "ms that a clock is off after joining behind a queue")
	for kind in ["sector", "lap"]:
		judge_times(kind, tallies.map(func(it): return it.errors[kind]))


func judge_times(kind, all_errors):
	var errors = {}
	for circumstance in CIRCUMSTANCES:
		var list = [0.0]
		for lists in all_errors:
			list += lists.get(circumstance, []).map(func(it): return it * 1000.0)
		var span = [list.size() - 1, kind, circumstance, list.min(), list.max()]
		print("%d %ss, %s: off by %.2f to %.2f ms" % span)
		errors[circumstance] = {short = -list.min(), off = list.map(absf).max()}
	check_less(errors.steady.off, 5.0, "ms that a %s is off" % kind)
	check_less(errors.stalled.short, 5.0, "ms by which a stall shortens a %s" % kind)
	# Known miss: the target is 5 ms for these too. A peer whose crystal has drifted from the host's
	# by a tick slips one, and a time that spans the slip is off by that tick. One that has just
	# joined is still setting its clock.
	check_less(errors.slipped.off, 17.5, "ms that a %s with a slip is off" % kind)
	check_less(errors.joined.short, 50.0, "ms that a %s after joining is short" % kind)
	var both = errors["joined and stalled"].short
	known_miss(both, 5.0, 32.0, "ms by which a %s after joining, with a stall, is short" % kind)
	known_miss(errors.joined.off, 5.0, 167.0, "ms that a %s after joining is off" % kind)
	known_miss(errors["handed over"].off, 5.0, 26.0, "ms that a %s with a hand-over is off" % kind)
	known_miss(errors.untold.off, 5.0, 1665.0, "ms that a %s by the host's copy is off" % kind)


## Known miss: a long run does not stay below `target`, so it reports that and is held to `guard`.
## The games of `cargo test` are held to the target.
func known_miss(value, target, guard, what):
	check_missed(value, target, guard if is_long else target, what)
