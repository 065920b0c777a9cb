extends "res://online_case.gd"
## `viewpoint`, and `ghost_after`.

const Keys = preload("res://addons/vehicle_replica/test_kit/keys.gd")
const Taps = preload("res://support/taps.gd")

const ENGINES = ["jolt"]


## The mean gap of peer 2's weaving car on peer 3, and the snapshots that this gets of it.
func watch(duration):
	var taps = Taps.new(1)
	var before = game.replica("Car", 3).get_stats().snapshots
	var sum = 0.0
	for tick in duration * 60:
		Keys.steer(game.car("Car", 2), taps.at(tick / 60.0))
		Keys.pedal(game.car("Car", 2), 20.0)
		await ticks(1)
		sum += spread("Car", 2) / (duration * 60.0)
	return Vector2(sum, game.replica("Car", 3).get_stats().snapshots - before)


func test_a_far_car_is_followed_as_if_near_while_the_viewpoint_is_on_it():
	for is_mesh in [false, true]:
		new_game()
		game.link.mesh = is_mesh
		await game.gather([1, 2, 3])
		game.spawn("Car", 2, Vector2.ZERO, 20.0)
		game.spawn("Finished", 3, Vector2(-600.0, -400.0))
		var camera = Node3D.new()
		game.car("Car", 3).add_child(camera)
		await seconds(1.0)
		check_greater((await watch(5)).x, 0.5, "gap with no viewpoint")
		game.network(3).viewpoint = camera
		await watch(2)
		check_less((await watch(5)).x, 0.15, "gap with one")
		camera.free()
		await watch(1)
		check_less((await watch(3)).y, 10, "snapshots once it is freed")


## Peer 2's car drives at a parked one of the host's, and peer 2 falls silent on the way.
func coast_into_host(ghost_after):
	new_game()
	await game.gather([1, 2])
	var equip = func(replica):
		replica.profile = ReplicaProfile.new()
		replica.profile.ghost_after = ghost_after
	game.spawn("Parked", 1, Vector2.ZERO, 0.0, Props.racer, equip)
	game.spawn("Car", 2, Vector2(0.0, -40.0), 20.0, Props.racer, equip)
	await seconds(1.0)
	var changes = heard(game.replica("Car", 1).lagging_changed)
	game.stall(2, true)
	await seconds(1.6)
	return changes


func test_a_silent_car_coasts_through_the_others_and_is_solid_again_when_it_is_back():
	var changes = await coast_into_host(0.3)
	check_less(
		game.car("Parked", 1).position.slide(Vector3.UP).length(), 0.05, "the parked car's move"
	)
	check_greater(game.car("Car", 1).position.z, 5.0, "how far the other has coasted")
	game.stall(2, false)
	await seconds(3.0)
	check_equal(changes, [[true], [false]], "changes")
	check_greater(game.car("Parked", 1).position.z, 2.0, "its move by the real crash")


func test_by_default_it_gives_way_to_them_and_stays_solid():
	check_equal(await coast_into_host(0.0), [], "changes")
	check_less(absf(game.car("Parked", 1).position.z), 0.05, "the parked car's move")
	check_less(game.car("Car", 1).position.z, -4.2, "how far the other has coasted")
	check_greater(game.car("Car", 1).position.z, -6.0, "the same, since it has got there")


func test_a_low_car_does_not_climb_one_that_it_passes_through():
	new_game()
	await game.gather([1, 2])
	var low = func():
		var car = Props.racer()
		car.get_node("Shape").shape.size.y = 0.4
		car.get_node("Shape").position.y = -0.3
		return car
	var equip = func(replica):
		replica.profile = ReplicaProfile.new()
		replica.profile.ghost_after = 0.3
	game.spawn("Silent", 2, Vector2(0.6, 0.0), 3.0, low, equip)
	game.spawn("Car", 1, Vector2(0.0, -45.0), 20.0, low, equip)
	await seconds(1.0)
	game.stall(2, true)
	var heights = []
	for _tick in 180:
		await ticks(1)
		heights.append(game.car("Car", 1).position.y)
	check_greater(game.car("Car", 1).position.z, 25.0, "how far it has come")
	check_less(heights.max() - heights.min(), 0.01, "its rise")
	var layers = PhysicsServer3D.body_get_collision_layer(game.car("Silent", 1).get_rid())
	check_equal(layers, 1, "the other's layers afterwards")


func test_a_parked_or_far_car_does_not_lag():
	new_game(250.0)
	await game.gather([1, 2, 3])
	var equip = func(replica):
		replica.profile = ReplicaProfile.new()
		replica.profile.ghost_after = 0.6
	game.spawn("Parked", 3, Vector2.ZERO, 0.0, Props.racer, equip)
	game.spawn("Far", 2, Vector2(500.0, -100.0), 10.0, Props.racer, equip)
	var changes = [
		heard(game.replica("Parked", 2).lagging_changed),
		heard(game.replica("Far", 3).lagging_changed)
	]
	await seconds(15.0)
	check_equal(changes, [[], []], "changes")
