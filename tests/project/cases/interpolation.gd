extends "res://online_case.gd"
## With physics interpolation on, and more frames than ticks.

const Kinds = preload("res://support/kinds.gd")

const FPS = 90


## Notes how far from its mount any wheel of some cars is drawn, sideways or lengthways.
class WheelWatch:
	extends Node

	var cars = []
	var worst = 0.0

	func _init():
		process_priority = 1000

	func _process(_delta):
		for car in cars:
			for wheel in car.find_children("*", "VehicleWheel3D", false, false):
				var mount = wheel.get_meta("mount")
				worst = maxf(worst, (wheel.position - mount).slide(Vector3.UP).length())


func _enter_tree():
	get_tree().physics_interpolation = true


static func marked_car():
	var car = Props.racer()
	for wheel in car.find_children("*", "VehicleWheel3D", false, false):
		wheel.set_meta("mount", wheel.position)
	return car


func play_case(file, test, arguments = []):
	var case = load("res://cases/%s.gd" % file).new()
	add_child(case)
	await case.callv(test, arguments)
	checks_made += case.checks_made


func watch_wheels(label, duration):
	var watch = WheelWatch.new()
	watch.cars = game.each(func(id): return game.car(label, id))
	add_child(watch)
	await seconds(duration)
	check_less(watch.worst, 0.05, "distance of a wheel of %s from its mount" % label)
	watch.free()


func test_wheels_stay_on_a_car_that_is_moved_by_transform_carried_or_teleported():
	new_game()
	await game.gather([1, 2])
	var by_transform = ReplicaProfile.new()
	by_transform.movement = ReplicaProfile.MOVEMENT_TRANSFORM
	game.spawn("Moved", 2, Vector2(20, 0), 20.0, marked_car, func(it): it.profile = by_transform)
	game.spawn("Truck", 2, Vector2.ZERO, 20.0)
	game.spawn("Load", 2, Vector2(5, 0), 20.0, marked_car)
	await seconds(0.5)
	game.replica("Load", 2).carrier = game.replica("Truck", 2)
	await watch_wheels("Moved", 1.0)
	await watch_wheels("Load", 1.0)
	game.replica("Load", 2).carrier = null
	await watch_wheels("Load", 1.0)
	for caller in [1, 2]:
		for label in ["Moved", "Load"]:
			var place = Props.standing(Vector2(30.0 * caller, 10.0 * label.length()), 1.0)
			game.replica(label, caller).teleport(place, place.basis.z * 10.0)
			await watch_wheels(label, 0.7)
	var wheel = game.car("Load", 2).find_children("*", "VehicleWheel3D", false, false)[0]
	var turned = wheel.quaternion
	await ticks(2)
	check_greater(
		wheel.quaternion.angle_to(turned), 0.1, "turn of a wheel that is back on the road"
	)


func test_wheels_stay_on_a_ghost():
	new_game()
	await game.gather([1])
	game.spawn("Car", 1, Vector2.ZERO, 20.0)
	await seconds(2.0)
	var ghost = ReplicaGhost.new()
	var watch = WheelWatch.new()
	watch.cars = [marked_car()]
	ghost.add_child(watch.cars[0])
	ghost.recording = game.network(1).get_recording()
	game.peers[1].add_child(ghost)
	add_child(watch)
	await seconds(1.5)
	check_greater(watch.cars[0].global_position.z, 20.0, "the ghost's way")
	check_less(watch.worst, 0.05, "distance of a wheel from its mount")


func test_a_bike():
	await play_case("kinds", "check_followed", [Kinds.bike, 35.0, [], 0.27])


func test_a_ferry():
	await play_case("decks", "test_a_ferry_that_pulls_away_and_rolls")


func test_a_ray_cast_car():
	await play_case("ray_cars", "test_it_does_not_rock_on_a_straight")


func test_a_sphere_car():
	await play_case("visual", "test_a_teleport_by_anyone_turns_it_at_once_on_every_peer")


func test_a_kart():
	await play_case("karts", "test_it_is_followed_whether_or_not_its_script_runs_on_replicas")
