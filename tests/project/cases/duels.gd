extends "res://online_case.gd"
## Long contact: small samples of the benchmark's `duels` part, against its targets.

const Trials = preload("res://support/contact_trials.gd")

const DEADLINE = 240
const SEED = 500_000

var trials = Trials.new()


func _ready():
	trials.round_trip_ms = 200.0
	trials.run_seed = SEED
	add_child(trials)


## The first seeds from SEED on of duels at the rear quarter: `hard` that clearly throw a car
## offline, and `harmless` that clearly do not. Gives whether each does.
func clear_duels(hard, harmless):
	var left = {3: hard, 0: harmless}
	var duels = {}
	while left.values().max() > 0:
		trials.run_seed += 1
		if Trials.DUEL_KINDS[trials.run_seed % Trials.DUEL_KINDS.size()] == "quarter":
			var throws = await trials.throws_offline()
			if left.get(throws, 0) > 0:
				left[throws] -= 1
				duels[trials.run_seed] = throws == 3
	return duels


func test_a_rub_throws_nobody_and_a_deliberate_spin_works():
	var duels = await clear_duels(3, 9)
	for is_served in [false, true]:
		var wrong = 0
		var overlaps = []
		var real_overlaps = []
		trials.is_served = is_served
		for run_seed in duels:
			trials.run_seed = run_seed
			var found = await trials.duel()
			wrong += int(found.is_thrown != duels[run_seed])
			overlaps.append(found.overlap)
			real_overlaps.append(found.real_overlap)
		var mode = "server" if is_served else "driver"
		# One duel in these twelve is known to.
		var label = mode + ": share of duels that end otherwise than offline"
		check_missed(float(wrong) / duels.size(), 0.08 if is_served else 0.05, 0.09, label)
		check_less(FollowFigures.percentile(overlaps, 0.9), 0.2, mode + ": overlap on a screen")
		check_less(FollowFigures.percentile(real_overlaps, 0.9), 0.45, mode + ": of the real cars")


func test_twelve_cars_in_a_first_corner_stay_solid_on_every_screen():
	var offline = await trials.first_corner(false)
	var online = await trials.first_corner(true)
	check_greater(offline.overlap, 0.0, "overlap offline, since they touch")
	check_less(online.overlap - offline.overlap, 0.4, "overlap beyond that")
	check_equal(online.teleports, 0, "teleports")


## Each limit is a round trip, how far the centres may come nearer than the cars are wide, and a
## guard. At 300 ms, cars near full lock are known to overlap before each hears of the other.
func test_cars_that_lean_hard_stay_apart():
	for limits in [[100.0, 0.3, 0.3], [200.0, 0.5, 0.5], [300.0, 0.5, 0.78]]:
		var depths = []
		trials.round_trip_ms = limits[0]
		for index in 3:
			trials.run_seed = SEED + index
			depths.append(Props.CAR_SIZE.x - await trials.leaning())
		check_missed(depths.max(), limits[1], limits[2], "depth at %d ms" % limits[0])


## A rival swerves towards a car and falls silent, so that its replica goes on towards that.
func test_a_player_who_stalls_in_a_swerve_knocks_nobody():
	new_game()
	await game.gather([1, 2, 3])
	game.spawn("Car", 2, Vector2.ZERO, 30.0)
	game.spawn("Rival", 3, Vector2(4.5, -2.5), 30.0)
	await seconds(2.0)
	game.car("Rival", 3).steering = -0.03
	await seconds(0.3)
	game.stall(3, true)
	var knock = 0.0
	var least = INF
	for _tick in 90:
		await ticks(1)
		knock = maxf(knock, absf(game.car("Car", 2).linear_velocity.x))
		least = minf(least, game.car("Rival", 2).position.x - game.car("Car", 2).position.x)
	check_less(knock, 0.05, "the car's speed to the side")
	check_less(least, 2.3, "the least distance across, since the replica gets there")
	check_greater(least, 1.75, "the same, since it stays solid")
