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


func test_by_default_it_hits_them():
	check_equal(await coast_into_host(0.0), [], "changes")
	check_greater(game.car("Parked", 1).position.z, 2.0, "the parked car's move")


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
