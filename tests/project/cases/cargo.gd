extends "res://online_case.gd"
## A car on a truck, as either of the two changes hands.

const TRUCK_SIZE = Vector3(3.2, 0.6, 8.0)


func on_truck(id):
	return game.car("Truck", id).to_local(game.car("Car", id).position)


## The furthest that the car gets from its place on any peer, for each change of hands.
func strays(round_trip, is_carried):
	new_game(round_trip)
	await game.gather([1, 2, 3])
	game.spawn("Truck", 2, Vector2.ZERO, 0.0, Props.vehicle.bind(TRUCK_SIZE, 9000.0))
	game.car("Truck", 2).transform = Props.standing(Vector2.ZERO, 0.0, TRUCK_SIZE)
	await seconds(1.0)
	game.spawn("Car", 1, Vector2.ZERO, 0.0, Props.racer, func(it): it.starts_with_driver = false)
	game.car("Car", 1).position.y += TRUCK_SIZE.y + Props.CLEARANCE + 0.05
	game.car("Car", 1).brake = 60.0
	await seconds(1.5)
	if is_carried:
		game.replica("Car", 1).carrier = game.replica("Truck", 1)
	game.car("Truck", 2).engine_force = 14000.0
	await seconds(5.0)
	game.car("Truck", 2).engine_force = 5000.0
	await seconds(1.0)
	check_greater(game.car("Truck", 2).linear_velocity.length(), 10.0, "the truck's speed")
	var found = []
	for authority in [3, 2, 1]:
		await get_tree().process_frame
		var place = on_truck(game.car("Car", 1).get_multiplayer_authority())
		game.replica("Car", 1).assign_authority(authority)
		found.append(0.0)
		for _tick in 90:
			await get_tree().process_frame
			var offs = game.each(func(id): return on_truck(id).distance_to(place))
			found[-1] = maxf(found[-1], offs.max())
		check_equal(game.car("Car", 3).get_multiplayer_authority(), authority, "authority")
	return found


func test_a_carried_car_does_not_jump_when_it_changes_hands():
	for round_trip in [100.0, 250.0]:
		check_less((await strays(round_trip, true)).max(), 0.02, "stray at %d ms" % round_trip)


func test_nor_does_one_that_stands_on_a_flatbed():
	for round_trip in [100.0, 250.0]:
		check_less((await strays(round_trip, false)).max(), 0.15, "stray at %d ms" % round_trip)


static func lift():
	var body = AnimatableBody3D.new()
	body.add_child(Props.box_shape(Vector3(6.0, 0.4, 8.0)))
	return body


## The host's script starts and stops it at once, so its replicas overshoot and are corrected.
func test_a_car_on_a_replicated_lift_is_in_its_place_for_a_third_peer():
	for round_trip in [100.0, 250.0]:
		new_game(round_trip)
		await game.gather([1, 2, 3])
		game.spawn("Lift", 1, Vector2.ZERO, 0.0, lift)
		await seconds(1.0)
		game.spawn("Car", 2)
		game.car("Car", 2).position.y += game.car("Lift", 1).position.y + 0.2
		await seconds(2.0)
		var berth = func(id): return game.car("Car", id).position - game.car("Lift", id).position
		var gaps = {true: [], false: []}
		for rise in 8:
			for tick in 180 + rise:
				game.car("Lift", 1).position.y += float(tick < 60) / 30.0
				await ticks(1)
				gaps[tick < 60].append(berth.call(3).distance_to(berth.call(2)))
		check_greater(game.car("Car", 2).position.y, 8.0, "its height")
		check_less(gaps[true].max(), 0.15, "largest gap as it rises, at %d ms" % round_trip)
		check_missed(gaps[false].max(), 0.15, 0.31, "largest gap as the car hops at a stop")
