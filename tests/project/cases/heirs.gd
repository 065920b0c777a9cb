extends "res://online_case.gd"
## The host's settings and secrets go to the next host of a mesh, and to the one after.

const ENGINES = ["jolt"]
const DEADLINE = 180.0
const WAYS = ["hands over", "leaves", "crashes"]
const SETTINGS = {
	enforce_checks = true,
	route_through_host = true,
	speed_tolerance = 2.5,
	jump_distance = 33.0,
	hover_time = 7.0,
	seat_reach = 4.0,
	keep_authority_time = 5.0,
	keep_seat_time = 99.0,
	max_reliable_bytes = 512,
}


func mesh():
	new_game()
	game.link.mesh = true
	await game.gather([1, 2, 3, 4, 5])


## Ends the part of `host` in one of the `WAYS`. The next peer takes over.
func lose(host, way):
	if way == "hands over":
		game.network(host).host_peer = host + 1
	else:
		if way == "crashes":
			game.stall(host, true)
			await seconds(2.0)
		game.leave(host)
	await seconds(2.0)
	check_equal(game.network(5).host_peer, host + 1, "the host after one that " + way)


func settings_on(id):
	return SETTINGS.keys().map(game.network(id).get)


func test_the_next_hosts_have_the_settings_before_they_hear_of_the_change():
	for way in WAYS:
		await mesh()
		game.spawn("Car", 5, Vector2.ZERO, 0.0, Props.racer)
		game.spawn("Served", 4, Vector2(20.0, 0.0), 0.0, Props.racer, Game.serve)
		for id in [2, 3]:
			game.replica("Served", id).authority_mode = VehicleReplica.DRIVER
		await seconds(1.0)
		for setting in SETTINGS:
			game.network(1).set(setting, SETTINGS[setting])
		if way != "hands over":
			await seconds(0.5)
		for heir in [2, 3]:
			var seen = []
			var look = func(_from, _to): seen.append(settings_on(heir))
			game.network(heir).host_changed.connect(look, CONNECT_ONE_SHOT)
			await lose(heir - 1, way)
			check_equal(seen, [SETTINGS.values()], "settings after a host that " + way)
			check_equal(game.car("Served", 5).get_multiplayer_authority(), heir, "the server")
		expect_message("has jumped too far")
		game.car("Car", 5).position.x += 600.0
		await seconds(1.0)
		check_less(game.car("Car", 5).position.x, 1.0, "where a jump is put back to")


## Counts the ticks from now on in which peer 5 sees the car, or has had a snapshot of it.
func watch_for_leaks():
	var leaks = {ticks = 0}
	var before = game.replica("Car", 5).get_stats().snapshots
	var look = func(_peer):
		var has_heard = game.replica("Car", 5).get_stats().snapshots > before
		leaks.ticks += int(game.car("Car", 5).visible or has_heard)
	game.ticked.connect(look)
	return leaks


func test_a_hidden_car_stays_hidden_and_in_its_place_though_the_heirs_never_saw_it():
	for way in WAYS:
		# The host's parked car, a client's car, and one that the host simulates for a client.
		for case in [[1, null], [4, null], [4, Game.serve]]:
			await mesh()
			game.spawn("Car", case[0], Vector2.ZERO, 0.0, Props.racer, case[1])
			await seconds(1.0)
			if case[0] == 1:
				game.replica("Car", 1).assign_authority(1)
			game.replica("Car", 1).public_visibility = false
			game.replica("Car", 1).set_visibility_for(4, true)
			await seconds(0.5)
			game.replica("Car", 1).teleport(Props.standing(Vector2(300.0, 0.0), 0.0))
			await seconds(1.0)
			var leaks = watch_for_leaks()
			var jumps = emissions(game.replica("Car", 4).teleported)
			var label = "%s, with a host that %s" % [case, way]
			for heir in [2, 3]:
				await lose(heir - 1, way)
				check(not game.replica("Car", heir).public_visibility, label + ": it is public")
				for id in game.peers:
					var is_seen = game.car("Car", id).visible
					check_equal(is_seen, id in [heir, 4], "%s: seen on %d" % [label, id])
				for id in [heir, 4]:
					check_less(absf(game.car("Car", id).position.x - 300.0), 0.3, label + ": off")
				var authority = 4 if case == [4, null] else heir
				check_equal(game.car("Car", 4).get_multiplayer_authority(), authority, label)
			check_equal([leaks.ticks, jumps, game.violations], [0, [], []], label + ": harm")


func test_an_heir_can_change_who_sees_a_car_at_once():
	await mesh()
	game.spawn("Car", 3, Vector2.ZERO, 10.0)
	game.replica("Car", 1).public_visibility = false
	await seconds(2.0)
	var leaks = watch_for_leaks()
	var show = func(_from, _to): game.replica("Car", 2).set_visibility_for(4, true)
	game.network(2).host_changed.connect(show)
	await lose(1, "leaves")
	check_equal([game.car("Car", 4).visible, leaks.ticks], [true, 0], "seen by 4, and by 5")


func test_a_mesh_goes_direct_again_when_nothing_is_hidden_any_more():
	await mesh()
	game.spawn("Car", 3, Vector2.ZERO, 10.0)
	game.spawn("Other", 4, Vector2(20.0, 0.0), 10.0)
	var count_links = func(): return game.network(5).get_stats().peers
	for label in ["Car", "Other"]:
		game.replica(label, 1).public_visibility = false
	await lose(1, "hands over")
	game.replica("Car", 2).public_visibility = true
	await seconds(2.0)
	check_equal(count_links.call(), 1, "links while one car is hidden")
	game.each(func(id): game.car("Other", id).free())
	await seconds(2.0)
	check_equal(count_links.call(), 4, "links afterwards")
	check_less(spread("Car", 3), 0.3, "gap")


func test_an_heir_without_the_validators_and_avatars_allows_nothing_and_says_why():
	await mesh()
	spawn_gadget("Car", 5, ["livery"])
	game.spawn("Parked", 1, Vector2(20.0, 0.0), 0.0, Props.racer)
	game.replica("Parked", 1).assign_driver(0)
	game.network(1).enforce_checks = true
	game.network(1).teleport_validator = func(_peer, _replica, _to): return true
	game.network(1).property_validator = func(_peer, _replica, _path, _value): return true
	game.network(1).set_avatar(5, game.car("Car", 1))
	await seconds(1.0)
	await lose(1, "leaves")
	await lose(2, "leaves")
	for lacking in ["a teleport_validator", "a property_validator", "avatars"]:
		expect_message("the host before this one had " + lacking)
	var refusals = heard(game.replica("Parked", 5).seat_refused)
	for attempt in 2:
		game.car("Car", 5).livery = "rude %d" % attempt
		game.replica("Car", 5).teleport(Props.standing(Vector2(300.0, 0.0), 0.0))
		game.replica("Parked", 5).request_driver_seat()
		await seconds(1.0)
	check(not str(game.car("Car", 4).livery).begins_with("rude"), "the value is passed on")
	check_less(game.car("Car", 4).position.x, 1.0, "where the car is")
	check_equal([refusals.size(), game.violations], [2, []], "refusals and violations")
	game.network(3).property_validator = func(_peer, _replica, _path, _value): return true
	game.car("Car", 5).livery = "polite"
	await seconds(1.0)
	check_equal(game.car("Car", 4).livery, "polite", "the value with a validator")
