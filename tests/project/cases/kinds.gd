extends "res://kit_case.gd"
## Bikes, boats, and cars whose up is not the world's. A client drives.

const Kinds = preload("res://support/kinds.gd")

## The most mean gap and mean angle, by round trip.
const LIMITS = {100.0: Vector2(0.1, 4.0), 250.0: Vector2(0.25, 10.0)}


## The vehicle must tilt by at least `tilt` degrees on its way. Another client hears of it twice as
## late as the host, and has a `guard` where its gap at 250 ms is known to miss the limit.
func check_followed(make, tilt, controls = [], guard = 0.0):
	for round_trip in LIMITS:
		var run = await play_with(controls, make.call(1), round_trip)
		for peer in [1, 3]:
			var figures = following(run, 2.0, INF, peer)
			var limit = LIMITS[round_trip]
			var most = maxf(limit.x, guard if [peer, round_trip] == [3, 250.0] else 0.0)
			check_missed(
				figures.gap(), limit.x, most, "gap on peer %d at %d ms" % [peer, round_trip]
			)
			check_less(figures.angle(), limit.y, "angle")
		check_equal(run.track(0, 3).teleports_since(2.0), 0, "teleports")
		var tilts = run.track(0).poses.map(func(pose): return pose.basis.y.angle_to(Vector3.UP))
		check_greater(rad_to_deg(tilts.max()), tilt, "the real one's tilt")
		check_greater(run.body(0).linear_velocity.length(), 5.0, "its speed at the end")
		run.free()


func test_a_leaning_bike():
	await check_followed(Kinds.bike, 35.0)


func test_a_boat_on_a_swell_is_followed_and_not_taken_to_hover():
	await check_followed(Kinds.boat, 10.0, ["throttle", "turn"], 0.26)


func test_a_wall_ride():
	await check_followed(Kinds.wall_ride, 85.0, [], 0.32)


func test_a_small_planet():
	await check_followed(Kinds.planet, 120.0)


func test_the_ground_on_the_side_of_a_planet_is_no_wall():
	var scenario = Kinds.planet(1)
	var side = Transform3D(Basis(Vector3.BACK, PI / 2.0), Vector3.ZERO)
	scenario.actors[0].build = Props.crate.bind(Vector3.ONE, 500.0)
	scenario.actors[0].drive = Callable()
	scenario.actors[0].start = side * scenario.actors[0].start.translated(Vector3.UP * 3.0)
	scenario.actors[0].start_velocity = Vector3.ZERO
	scenario.duration = 3.0
	var run = prepare(scenario)
	await run.start()
	var crashes = heard(run.replica(0).collided)
	await seconds(3.0)
	check_less(run.body(0).position.length(), Kinds.PLANET_RADIUS + 0.6, "distance from the core")
	check_equal(crashes.size(), 0, "crashes")
	check_less(gap(run), 0.03, "gap")
