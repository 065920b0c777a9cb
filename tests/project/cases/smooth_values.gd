extends "res://online_case.gd"
## How synced values move on a replica.

const ENGINES = ["jolt"]
const TURN = PI / 2.0


## A car of peer 2's with a turret, whose heading is listed as `path`.
func tank(round_trip_ms, speed, path, is_predicted, peers = [1, 2]):
	new_game(round_trip_ms)
	await game.gather(peers)
	var make = func():
		var car = Props.racer()
		var turret = Node3D.new()
		turret.name = "Turret"
		car.add_child(turret)
		return car
	var equip = func(replica):
		var property = Game.synced("Turret:" + path)
		property.min_value = -PI
		property.max_value = PI
		property.precision = 0.002
		property.interpolation = SyncedProperty.INTERPOLATION_ANGLE
		property.predicted = is_predicted
		replica.synced_properties.append(property)
	game.spawn("Tank", 2, Vector2.ZERO, speed, make, equip)
	await seconds(2.0)


func turret(id):
	return game.car("Tank", id).get_node("Turret")


## Turns the real turret at `rate` for `duration`. Gives the lag behind it on peer `id`, and the
## turn there, in degrees for each tick.
func turn(rate, duration, id = 1):
	var seen = {lags = [], turns = []}
	for _tick in duration * 60:
		var before = turret(id).rotation.y
		turret(2).rotation.y = wrapf(turret(2).rotation.y + rate / 60.0, -PI, PI)
		await ticks(1)
		var ahead = game.network(id).get_world_time() - game.network(2).get_world_time()
		var lag = angle_difference(turret(id).rotation.y, turret(2).rotation.y + rate * ahead)
		seen.lags.append(rad_to_deg(lag))
		seen.turns.append(rad_to_deg(angle_difference(before, turret(id).rotation.y)))
	return seen


func mean_size(numbers):
	return numbers.reduce(func(sum, it): return sum + absf(it), 0.0) / numbers.size()


func test_a_predicted_turret_is_shown_at_the_present():
	for spec in [[100.0, 2.0], [250.0, 3.0]]:
		for speed in [0.0, 10.0]:
			for path in ["rotation:y", "quaternion"]:
				await tank(spec[0], speed, path, true)
				await turn(TURN, 1.0)
				var seen = await turn(TURN, 10.0)
				check_less(mean_size(seen.lags), spec[1], "mean lag at %d ms, degrees" % spec[0])
				check_greater(seen.turns.min(), 0.5, "least turn in a tick, of 1.5 degrees")


## Known miss: nothing foretells a tap. A spec is a round trip, a peer, a target and a guard.
func test_a_predicted_turret_under_taps():
	for spec in [[100, 1, 2.0, 3.9], [250, 1, 3.0, 8.0], [100, 3, 2.0, 6.8], [250, 3, 3.0, 19.3]]:
		await tank(spec[0], 10.0, "rotation:y", true, [1, 2, 3])
		var lags = []
		for tap in 32:
			lags += (await turn(TURN * [1, 0, -1, 0][tap % 4], 0.3, spec[1])).lags
		var what = "mean lag at %d ms on peer %d, degrees" % spec.slice(0, 2)
		check_missed(mean_size(lags), spec[2], spec[3], what)


func test_a_predicted_turret_that_stops_comes_back_at_once():
	for speed in [0.0, 10.0]:
		await tank(100.0, speed, "rotation:y", true)
		await turn(TURN, 1.0)
		var seen = await turn(0.0, 2.0)
		check_greater(seen.lags.min(), -13.0, "overshoot, degrees")
		check_less(mean_size(seen.lags.slice(30)), 0.2, "lag from half a second on")


func test_any_other_value_moves_smoothly_and_never_overshoots():
	for speed in [0.0, 10.0]:
		for path in ["rotation:y", "quaternion"]:
			await tank(100.0, speed, path, false)
			await turn(TURN, 1.0)
			var seen = await turn(TURN, 10.0)
			check_greater(seen.turns.min(), 0.1, "least turn in a tick, of 1.5 degrees")
			check_less(seen.turns.max(), 3.0, "largest turn")
			check_less(seen.lags.max(), TURN * 0.25 * 180.0 / PI, "largest lag, degrees")
			seen = await turn(0.0, 1.0)
			check_greater(seen.lags.min(), -0.2, "overshoot, degrees")
			check_less(absf(seen.lags[-1]), 0.2, "lag at the end")


func test_values_go_on_through_hard_manoeuvres():
	await tank(100.0, 30.0, "rotation:y", false)
	for swerve in 40:
		game.car("Tank", 2).steering = 0.5 if swerve % 2 else -0.5
		var seen = await turn(TURN, 0.2)
		if swerve > 2:
			check(seen.turns.min() > 0.0, "it must not stand still in swerve %d" % swerve)


func test_a_value_jumps_with_its_vehicle():
	await tank(100.0, 10.0, "rotation:y", false)
	turret(2).rotation.y = 2.0
	game.replica("Tank", 2).teleport(Props.standing(Vector2(20, 0), 0.0))
	await game.replica("Tank", 1).teleported
	await ticks(1)
	check_less(absf(turret(1).rotation.y - 2.0), 0.01, "off by")
