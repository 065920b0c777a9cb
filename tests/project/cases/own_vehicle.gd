extends "res://kit_case.gd"
## The test kit with a game's own vehicle scenes.

const Hover := preload("res://support/tuner/hover.tscn")
const Reference := preload("res://addons/vehicle_replica/test_kit/reference.gd")
const Sphere := preload("res://examples/sphere_car/car.tscn")
const Manoeuvres := preload("res://addons/vehicle_replica/test_kit/manoeuvres.gd")
const Survey := preload("res://addons/vehicle_replica/test_kit/survey.gd")
const Vehicle := preload("res://addons/vehicle_replica/test_kit/vehicle.gd")


class HoverDriver:
	extends RefCounted

	func drive(body: RigidBody3D, speed: float, turn_rate: float) -> void:
		var present := body.linear_velocity.dot(body.global_basis.x)
		body.set("power", clampf(speed - present, -1.0, 1.0))
		body.set("rudder", -turn_rate * 10.0 / maxf(present, 3.0))


func measure(scene: PackedScene, driver: Object = null) -> Vehicle:
	var survey := Survey.new()
	add_child(survey)
	return await survey.measure(scene, driver)


## A scene after [param change] is called on its root.
func altered(change: Callable, original: PackedScene = Hover) -> PackedScene:
	var root := original.instantiate()
	change.call(root)
	return packed(root)


## It turns left when told to, is followed, and crashes on time.
func check_staged(vehicle: Vehicle, forward: Vector3, size: Vector3) -> void:
	check_equal(vehicle.problem, "", "problem")
	check_less(vehicle.frame.basis.z.distance_to(forward), 0.01, "error of the facing")
	check_less(vehicle.size.distance_to(size), 0.01, "error of the size")
	var drive := Manoeuvres.scenario("swerves", vehicle, 1)
	drive.duration = 2.0
	var driven: Run = await play(drive)
	var track := driven.track(0)
	check_greater(track.spin(track.index_at(0.9)).y, 0.1, "turn rate")
	check_less(following(driven).gap(), 0.15, "gap")
	driven.free()
	var crash := Crashes.scenario("t_bone", "steady", 1, vehicle)
	var crashed: Run = await play(crash, "")
	check_less(absf(crashed.track(0).touches.get(1, INF) - crash.impact_time), 0.1, "lateness")


func test_a_car_whose_script_reads_input() -> void:
	var car := await measure(load("res://support/tuner/car.tscn"))
	check_equal(
		str(car.driver),
		"driven by engine_force as the throttle, steering as the steering, and brake as the brake",
		"driver"
	)
	await check_staged(car, Vector3.BACK, Props.CAR_SIZE)


func test_a_truck_that_faces_backwards_below_its_root_on_other_layers() -> void:
	var truck := await measure(load("res://support/tuner/truck.tscn"))
	await check_staged(truck, Vector3.FORWARD, Props.TRUCK_SIZE)


func test_a_rigid_body_by_its_controls_by_a_driver_and_by_pushing() -> void:
	var bare := altered(func(root: Node) -> void: root.get_node("VehicleReplica").controls = [])
	var found := await measure(Hover)
	check_equal(
		str(found.driver), "driven by power as the throttle, rudder as the steering", "driver"
	)
	for vehicle: Vehicle in [found, await measure(Hover, HoverDriver.new()), await measure(bare)]:
		await check_staged(vehicle, Vector3.RIGHT, Vector3(1.4, 0.5, 2.6))


func test_an_unfit_scene_is_told_why() -> void:
	var changes: Dictionary[String, Callable] = {
		"no VehicleReplica": func(root: Node) -> void: root.get_node("VehicleReplica").free(),
		"no collision shape": func(root: Node) -> void: root.get_node("Shape").free(),
		"is frozen": func(root: Node) -> void: root.set("freeze", true),
	}
	for cause in changes:
		var problem := (await measure(altered(changes[cause]))).problem
		check(cause in problem, "expected '%s' in '%s'" % [cause, problem])


func test_a_sphere_car_is_driven_by_its_controls_and_crashes() -> void:
	var car := await measure(Sphere)
	check_equal(
		str(car.driver), "driven by ..:throttle as the throttle, ..:turn as the steering", "driver"
	)
	for kind: String in ["head_on", "t_bone", "rear_end", "side_swipe"]:
		var offline := Reference.new()
		await offline.play(self, kind, "steady", 1, car)
		check_equal(offline.problem, "", "problem")
		check(1 in offline.run.track(0).touches, "no crash in " + kind)
		offline.run.free()


func test_a_sphere_car_that_cannot_be_driven_is_told_what_it_lacks() -> void:
	var changes: Dictionary[String, Array] = {
		"Set its VehicleReplica's visual": ["visual", null],
		"List its throttle and steering in controls": ["controls", []],
	}
	for advice in changes:
		var change := func(root: Node) -> void:
			root.get_node("VehicleReplica").callv("set", changes[advice])
		var problem := (await measure(altered(change, Sphere))).problem
		check(advice in problem, "expected '%s' in '%s'" % [advice, problem])


func test_vehicles_that_pass_through_each_other_make_no_reference() -> void:
	var ghost := await measure(altered(func(root: Node) -> void: root.set("collision_layer", 8)))
	var offline := Reference.new()
	await offline.play(self, "head_on", "steady", 1, ghost)
	check("add its collision_layer to its collision_mask" in offline.problem, offline.problem)
