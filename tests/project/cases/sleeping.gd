extends "res://kit_case.gd"
## A sleeping vehicle is looked at only now and then. What a game does to it must not wait for that.


## The host's car, asleep there and on client 2.
func park():
	var scenario = Scenario.new()
	scenario.add_actor().start = Props.standing(Vector2.ZERO, 0.0)
	var run = prepare(scenario)
	run.recording = false
	run.stage.link.loss = 0.0
	await run.start()
	run.replica(0, 1).assign_driver(0)
	await seconds(2.0)
	run.body(0, 1).sleeping = true
	await seconds(2.0)
	check(run.body(0, 1).sleeping and run.body(0, 2).sleeping, "both sleep")
	return run


func test_a_new_multiplayer_authority_counts_within_a_few_ticks():
	var run = await park()
	var heard = []
	run.replica(0, 1).authority_changed.connect(func(_from, to): heard.append(to))
	for peer in [2, 1]:
		run.body(0, 1).set_multiplayer_authority(peer)
		await ticks(6)
		check_equal(heard.pop_back(), peer, "the new authority")
		await seconds(2.0)
		run.body(0, 1).sleeping = true
		await seconds(1.1)


func test_one_that_is_frozen_and_lifted_is_followed_at_once():
	var run = await park()
	run.body(0, 1).freeze = true
	run.body(0, 1).position.y += 3.0
	var before = run.replica(0, 2).get_stats().snapshots
	await seconds(0.2)
	check_greater(run.replica(0, 2).get_stats().snapshots, before, "snapshots")


func test_one_that_drives_off_is_followed_at_once():
	var run = await park()
	run.body(0, 1).sleeping = false
	run.body(0, 1).engine_force = 3000.0
	for _tenth in 15:
		await seconds(0.1)
		var apart = run.body(0, 1).position.distance_to(run.body(0, 2).position)
		check_less(apart, 0.15, "gap")
	check_greater(run.body(0, 2).position.z, 2.0, "distance driven")


func test_a_replica_that_is_struck_in_its_sleep_gives_way():
	var run = await park()
	run.stage.link.round_trip_ms = 400.0
	run.body(0, 2).apply_central_impulse(Vector3.BACK * run.body(0, 2).mass * 6.0)
	await seconds(0.15)
	check_greater(run.body(0, 2).position.z, 0.6, "distance thrown")
	await seconds(4.0)
	check_less(absf(run.body(0, 2).position.z), 0.05, "the gap once the host has had its say")


func test_one_that_is_moved_without_waking_is_followed_at_once():
	var run = await park()
	for _move in 5:
		var from = run.body(0, 2).position.x
		run.body(0, 1).position.x += 3.0
		await seconds(0.25)
		check_greater(run.body(0, 2).position.x - from, 0.05, "distance followed")
		await seconds(5.1)


func test_a_replica_that_is_woken_again_and_again_keeps_its_height():
	var run = await park()
	for _waking in 40:
		run.body(0, 2).sleeping = false
		await ticks(10)
	check_less(run.body(0, 1).position.y - run.body(0, 2).position.y, 0.02, "sunk by")


func test_a_reliable_value_that_is_listed_while_it_sleeps_arrives():
	var run = await park()
	run.body(0, 1).sleeping = false
	for peer in [1, 2]:
		run.replica(0, peer).synced_properties.append(listed("editor_description", true))
	run.body(0, 1).editor_description = "red"
	await seconds(1.0)
	check_equal(run.body(0, 2).editor_description, "red", "the value")


func test_a_listed_node_that_is_replaced_while_it_sleeps_is_found_again():
	var run = await park()
	for peer in [1, 2]:
		mount_turret(run.body(0, peer))
		run.replica(0, peer).synced_properties.append(listed("Turret:position", false))
	await seconds(1.0)
	for peer in [1, 2]:
		run.body(0, peer).get_node("Turret").free()
		mount_turret(run.body(0, peer))
	run.body(0, 1).get_node("Turret").position.y = 0.5
	await seconds(6.0)
	check_less(absf(run.body(0, 2).get_node("Turret").position.y - 0.5), 0.01, "off by")


func test_a_blow_from_a_loose_body_is_reported():
	var run = await park()
	var speeds = []
	run.replica(0, 1).collided.connect(func(_other, _at, _normal, speed): speeds.append(speed))
	var rock = Props.crate(Vector3.ONE, 800.0)
	rock.position = Vector3(0.0, 0.7, -4.0)
	rock.linear_velocity.z = 15.0
	run.stage.peers[1].add_child(rock)
	await seconds(0.3)
	check_greater(speeds.max() if speeds else 0.0, 12.0, "closing speed")


func listed(path, is_reliable):
	var property = SyncedProperty.new()
	property.path = path
	property.reliable = is_reliable
	return property


func mount_turret(body):
	var turret = Node3D.new()
	turret.name = "Turret"
	body.add_child(turret)
