extends "res://online_case.gd"
## Verdicts and claims when one player's uplink loses or holds back its news, by chance or by
## design.

const LagSwitch = preload("res://support/lag_switch.gd")

const ENGINES = ["jolt"]

## Peer 3's uplink, and each verdict that peer 2 has had as [hitter, victim, closing speed].
var switch
var verdicts = []


func start(is_mesh = false):
	new_game(60.0)
	game.link.mesh = is_mesh
	await game.gather([1, 2])
	if not is_mesh:
		game.transport = LagSwitch.new
	await game.gather([3])
	switch = game.peers[3].api.multiplayer_peer
	verdicts.clear()
	game.network(2).crash_confirmed.connect(
		func(first, second, _time, _place, speed):
			verdicts.append([str(first.get_parent().name), str(second.get_parent().name), speed])
	)


## Sends a body towards a place at up to `speed`, on top of a `drift`.
func fly(body, to, speed, drift = Vector3.ZERO):
	var way = (to - body.position) * Vector3(30.0, 0.0, 30.0)
	body.linear_velocity = (way + drift).limit_length(speed)
	body.angular_velocity = Vector3.ZERO
	body.basis = Basis()


## Peer 3 swerves into peer 2 at 25 m/s, and its uplink loses all from tick `from` to tick `to`.
## Gives the tick of the hit, and the speed with which its front corner closes in that.
func side_swipe(from, to):
	await start()
	game.spawn("Victim", 2, Vector2(0.0, -300.0), 25.0)
	game.spawn("Car", 3, Vector2(-5.0, -300.0), 25.0)
	var hits = heard(game.replica("Car", 3).collided)
	await seconds(2.0)
	var hit = []
	var speed = 0.0
	for tick in 200:
		switch.uplink = (
			LagSwitch.Uplink.LOSING if tick >= from and tick < to else LagSwitch.Uplink.OPEN
		)
		game.car("Car", 3).steering = 0.1 if tick > 20 and hits.is_empty() else 0.0
		if hits.is_empty():
			var car = game.car("Car", 3)
			var corner = car.basis * (Props.CAR_SIZE * Vector3(0.5, 0.0, 0.5))
			speed = maxf(speed, (car.linear_velocity + car.angular_velocity.cross(corner)).x)
		await ticks(1)
		if hits and hit.is_empty():
			hit = [tick, speed]
	return hit


func test_a_blow_at_the_end_of_a_gap_has_its_true_speed():
	var hit = await side_swipe(0, 0)
	for lost in [3, 8, 30, 48]:
		await side_swipe(hit[0] + 5 - lost, hit[0] + 5)
		check_equal(verdicts.map(func(it): return it.slice(0, 2)), [["Car", "Victim"]], "verdicts")
		for verdict in verdicts:
			check_less(absf(verdict[2] / hit[1] - 1.0), 0.25, "error with %d ticks lost" % lost)


## Peer 3 keeps 12 m beside peer 2. Behind its lag switch it goes to `spot` from there, at `pace`
## and then at none, and is back before anyone hears of it. Gives whether it has hit the other's
## replica.
func sneak(spot, pace, uplink):
	await start()
	game.spawn("Honest", 2, Vector2(0.0, -300.0), pace.z)
	game.spawn("Cheat", 3, Vector2(12.0, -300.0 + spot.z), pace.z)
	var hits = [2, 3].map(func(id): return heard(game.replica("Honest", id).collided))
	await seconds(2.0)
	var cheat = game.car("Cheat", 3)
	for tick in 200:
		var honest = game.car("Honest", 2).position
		switch.uplink = uplink if tick < 55 else LagSwitch.Uplink.OPEN
		if tick > 32 or hits[1]:
			fly(cheat, honest + Vector3(12.0, 0.0, 10.0), 60.0, pace)
		elif absf(cheat.position.x - honest.x) > 0.1:
			fly(cheat, honest + spot, 60.0, pace)
		else:
			cheat.linear_velocity = Vector3.ZERO
		await ticks(1)
	check_equal(hits[0], [], "what the honest player has felt")
	return not hits[1].is_empty()


func test_a_crash_that_the_other_side_could_not_see_is_none():
	for uplink in [LagSwitch.Uplink.HOLDING, LagSwitch.Uplink.LOSING]:
		for trick in [[Vector3.ZERO, Vector3.ZERO], [Vector3.BACK * 7.0, Vector3.BACK * 20.0]]:
			check(await sneak(trick[0], trick[1], uplink), "the cheat must hit the replica")
			check_equal(verdicts, [], "verdicts")


func test_a_ball_is_won_only_by_a_hit_that_the_others_could_see():
	for uplink in [LagSwitch.Uplink.OPEN, LagSwitch.Uplink.HOLDING]:
		await start()
		var touch = func(it): it.authority_mode = VehicleReplica.TOUCH
		game.spawn("Ball", 1, Vector2.ZERO, 0.0, Props.ball.bind(0.7, 30.0), touch)
		game.spawn("Car", 3, Vector2(0.0, -25.0))
		var owners = heard(game.replica("Ball", 2).authority_changed)
		await seconds(2.0)
		for tick in 120:
			switch.uplink = uplink if tick < 60 else LagSwitch.Uplink.OPEN
			fly(game.car("Car", 3), Vector3(0.0, 0.0, -2.3 if tick < 30 else -25.0), 60.0)
			await ticks(1)
		check_equal(owners.has([1, 3]), uplink == LagSwitch.Uplink.OPEN, "it has had the ball")


func test_with_default_settings_no_hit_is_harder_than_the_limit_and_no_victim_is_reported():
	var fastest = 0.0
	for speed in range(125, 320, 25):
		expect_message("it goes too fast")
		await start()
		game.spawn("Victim", 2)
		game.spawn("Cheat", 3, Vector2(0.0, -20.0))
		await seconds(2.0)
		game.car("Cheat", 3).add_collision_exception_with(game.car("Victim", 3))
		for tick in 240:
			game.car("Cheat", 3).linear_velocity.z = speed if tick < 90 else 0.0
			await ticks(1)
			fastest = maxf(fastest, game.car("Victim", 2).linear_velocity.length())
		check(game.violations.all(func(it): return it[0] == 3), "only the cheat may be reported")
		check(verdicts.all(func(it): return it[2] < 113.0), "too hard a verdict: %s" % [verdicts])
	check_less(fastest, 112.0, "the victim's highest speed")
	check_greater(fastest, 10.0, "the same, since some must hit")


func test_a_crash_is_ruled_once_whenever_the_host_goes():
	for delay in [-0.3, 0.1, 0.2, 0.6]:
		await start(true)
		game.spawn("Victim", 2)
		game.spawn("Car", 3, Vector2(0.0, -34.2), 15.0)
		await seconds(2.0 + delay)
		game.stall(1, true)
		await seconds(7.0)
		game.leave(1)
		await seconds(2.0)
		check_equal(verdicts.map(func(it): return it.slice(0, 2)), [["Car", "Victim"]], "verdicts")
