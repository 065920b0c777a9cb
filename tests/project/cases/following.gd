extends "res://kit_case.gd"

const RayCar = preload("res://support/ray_car.gd")


func test_the_yaw_rate_bends_the_path_the_right_way():
	for speed in [12.0, -8.0]:
		for steering in [0.12, -0.12]:
			var gaps = []
			for prediction in [
				ReplicaProfile.PREDICTION_YAW_RATE, ReplicaProfile.PREDICTION_STRAIGHT
			]:
				var circle = Drives.cruise(speed, steering)
				circle.duration = 4.0
				var run = prepare(circle, "default", 300.0)
				run.replication.overrides.prediction = prediction
				await run.play()
				gaps.append(following(run, 2.0).gap())
				run.free()
			# With the wrong sign, the arc would be twice as far off as a straight line.
			check_less(gaps[0], gaps[1] / 3.0, "gap at %s m/s, steering %s" % [speed, steering])


func test_both_integration_modes_give_the_same_motion():
	var runs = []
	for integration in [VehicleReplica.AUTOMATIC, VehicleReplica.MANUAL]:
		var slalom = RayCar.slalom(integration)
		slalom.duration = 5.0
		runs.append(await play(slalom))
		check_equal(runs[-1].replica(0, 2).integration, integration, "integration")
		check_less(following(runs[-1]).gap(), 0.1, "gap")
	var difference = FollowFigures.new(runs[0].track(0, 2), runs[1].track(0, 2), 0.0)
	check_less(difference.worst_gap(), 0.0001, "largest difference between the modes")


func test_the_authority_is_left_alone():
	for kind in ["slalom", "jump"]:
		var with_node = await play(Drives.scenario(kind))
		var without = await play(Drives.scenario(kind), "none")
		check_equal(with_node.track(0).poses, without.track(0).poses, "poses in the " + kind)
		check_greater(following(without).gap(), 100.0, "gap with no replication")
		with_node.free()
		without.free()


func test_a_replica_is_dynamic_and_carries_the_controls():
	var run = await play(Drives.cruise(15.0, 0.1))
	var shown = run.body(0, 2)
	check(not shown.freeze and shown.mass == run.body(0).mass, "it must stay dynamic")
	check_less(absf(shown.steering - 0.1), 0.001, "error of the steering")
	check_less(
		absf(shown.engine_force / run.body(0).engine_force - 1.0), 0.01, "of the engine force"
	)
	check_less(
		shown.linear_velocity.distance_to(run.body(0).linear_velocity), 0.05, "of the velocity"
	)


func test_listed_controls_of_each_type_arrive_before_physics_process():
	expect_message('"Pad:gear" is 9, but is clamped to -1 to 6')
	var source = GDScript.new()
	source.source_code = """extends Node
var boost := false
var gear := 0
var stick := Vector2.ZERO
var seen := []
func _physics_process(_delta):
	seen = [boost, gear, stick]
	gear = gear if is_multiplayer_authority() else 0
"""
	source.reload()
	var drive = Drives.cruise(10.0)
	drive.actors[0].build = func():
		var car = Props.vehicle()
		var pad = source.new()
		pad.name = "Pad"
		car.add_child(pad)
		return car
	var run = prepare(drive)
	await run.start()
	for peer in [1, 2]:
		for path in ["Pad:boost", "Pad:gear", "Pad:stick"]:
			var control = SyncedProperty.new()
			control.path = path
			control.max_value = 6.0
			control.precision = 0.25
			run.replica(0, peer).controls.append(control)
	var pad = run.body(0).get_node("Pad")
	pad.boost = true
	pad.gear = 9
	pad.stick = Vector2(0.5, -0.75)
	await seconds(1.0)
	check_equal(run.body(0, 2).get_node("Pad").seen, [true, 6, Vector2(0.5, -0.75)], "controls")
