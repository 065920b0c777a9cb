extends "res://kit_case.gd"

const FPS = 144


## The most that the drawn speed of a car at 30 m/s strays, with ten snapshots a second.
func unevenness(interpolated):
	get_tree().physics_interpolation = interpolated
	var run = prepare(Drives.cruise(30.0))
	run.replication.overrides.send_rate = 10.0
	await run.start()
	await seconds(3.0)
	var places = []
	for _frame in 600:
		await (get_tree().process_frame if interpolated else get_tree().physics_frame)
		places.append(
			(
				run.body(0, 2).get_global_transform_interpolated().origin
				if interpolated
				else run.body(0, 2).position
			)
		)
	var worst = 0.0
	for index in range(3, places.size()):
		var speed = places[index].distance_to(places[index - 1]) * (FPS if interpolated else 60)
		worst = maxf(worst, absf(speed - 30.0))
	check_less(following(run, 3.0).gap(), 0.1, "gap")
	return worst


func test_motion_is_even_from_frame_to_frame_with_physics_interpolation():
	check_less(await unevenness(true), 0.15, "m/s off")


func test_motion_is_even_from_tick_to_tick_without_it():
	check_less(await unevenness(false), 0.15, "m/s off")
