extends "res://online_case.gd"
## The manual's ghost of the player's own lap, and that lap as a file.

const Keys = preload("res://addons/vehicle_replica/test_kit/keys.gd")
const Taps = preload("res://support/taps.gd")

const ENGINES = ["jolt"]

var folder = "user://best_laps_%d" % OS.get_process_id()
## The time and the pose of the player's car in each tick.
var lap = []


func _exit_tree():
	if DirAccess.dir_exists_absolute(folder):
		for file in DirAccess.get_files_at(folder):
			DirAccess.remove_absolute(folder.path_join(file))
		DirAccess.remove_absolute(folder)


## Peer `id` weaves in "Car" at 25 m/s, and brakes now and then.
func weave(id, duration):
	var taps = Taps.new(1)
	var car = game.car("Car", id)
	var start = game.time
	var work_keys = func(peer):
		if peer.id == id:
			lap.append({time = peer.network.get_world_time(), pose = car.transform})
			var homeward = Keys.bearing(car.transform, Vector3.ZERO)
			var key = taps.at(game.time - start)
			Keys.steer(car, signf(homeward) if car.position.length() > 150.0 else key)
			Keys.pedal(car, 25.0 if fmod(game.time - start, 12.0) < 9.0 else 10.0)
	lap.clear()
	game.ticked.connect(work_keys)
	await seconds(duration + 0.2)
	game.ticked.disconnect(work_keys)
	lap.assign(lap.filter(func(tick): return tick.time <= lap[0].time + duration))


func start_offline():
	new_game()
	game.add_peer(1, false).add_child(Props.ground())


func start_served():
	new_game()
	await game.gather([1, 2])
	game.spawn("Rival", 1, Vector2(400.0, 0.0), 0.0, Props.racer, Game.serve)
	game.spawn("Car", 1, Vector2.ZERO, 0.0, Props.racer, Game.serve)
	game.replica("Car", 1).assign_driver(2)
	await seconds(2.0)


func add_ghost(recording):
	var ghost = ReplicaGhost.new()
	add_child(ghost)
	ghost.recording = recording
	return ghost


## The ghost must be where the car was, and must speed up and turn as that did.
func check_ghost(ghost):
	var worst = Vector3.ZERO
	var offsets = []
	for tick in lap:
		ghost.time = tick.time
		offsets.append(ghost.position - tick.pose.origin)
		var turned = (ghost.basis.z - tick.pose.basis.z).length()
		var jerk = 0.0
		if offsets.size() > 2:
			jerk = (offsets[-1] - 2.0 * offsets[-2] + offsets[-3]).length()
		worst = worst.max(Vector3(offsets[-1].length(), turned, jerk))
	print(
		"From the real lap: %.4f m, %.5f rad, and a tremor of %.4f m" % [worst.x, worst.y, worst.z]
	)
	check_less(worst.x, 0.02, "distance")
	check_less(worst.y, 0.01, "angle")
	check_less(worst.z, 0.005, "tremor from tick to tick")


func check_minute_as_a_file(id):
	await weave(id, 60.0)
	var recording = game.network(id).get_recording()
	var best = recording.crop(lap[0].time, lap[-1].time, recording.get_vehicles()[0])
	check_equal(best.save(folder + "/best.vrec"), OK, "saving")
	var bytes = FileAccess.get_file_as_bytes(folder + "/best.vrec")
	print("A minute is %d bytes" % bytes.size())
	check_less(bytes.size(), 100000, "bytes of a minute")
	check_equal(best.to_bytes(), bytes, "the bytes of the file")
	var ghost = add_ghost(VehicleRecording.open(folder + "/best.vrec"))
	check_less(absf(ghost.time - lap[0].time), 1e-5, "its first time from the lap's")
	check_ghost(ghost)
	check(ghost.get_wheel(3) != null, "it has no wheels")


func test_a_minute_is_a_small_file_whose_ghost_is_true():
	start_offline()
	game.spawn("Car", 1)
	await seconds(1.0)
	await check_minute_as_a_file(1)


func test_so_is_a_minute_under_server_authority():
	await start_served()
	await check_minute_as_a_file(2)


func test_the_ghost_is_the_driven_car_among_a_ball_a_person_and_bots():
	start_offline()
	var as_prop = func(replica): replica.authority_mode = VehicleReplica.TOUCH
	var as_bot = func(replica): replica.starts_with_driver = false
	game.spawn("Ball", 1, Vector2(400.0, 0.0), 0.0, Props.ball.bind(0.5, 5.0), as_prop)
	game.spawn("Crate", 1, Vector2(410.0, 0.0), 0.0, Props.crate.bind(Vector3.ONE, 20.0))
	game.spawn("Bot", 1, Vector2(420.0, 0.0), 5.0, Props.racer, as_bot)
	game.spawn(
		"Person", 1, Vector2(430.0, 0.0), 0.0, Props.crate.bind(Vector3(0.5, 1.8, 0.5), 70.0)
	)
	game.spawn("Car", 1)
	await seconds(1.0)
	await weave(1, 45.0)
	game.replica("Car", 1).leave_driver_seat()
	await seconds(2.0)
	check_ghost(add_ghost(game.network(1).get_recording()))

	game.replica("Bot", 1).request_driver_seat()
	await seconds(2.0)
	var ghost = add_ghost(game.network(1).get_recording())
	check_ghost(ghost)
	ghost.time = game.network(1).get_world_time()
	check_less(ghost.position.distance_to(game.car("Bot", 1).position), 0.2, "from the next car")

	game.network(1).save_recording(folder + "/bug.vrec")
	var bug = VehicleRecording.open(folder + "/bug.vrec")
	check_less(bug.get_end_time() - bug.get_start_time(), 31.1, "seconds in the file of a bug")


func test_a_time_that_was_not_kept_says_so():
	start_offline()
	await seconds(2.0)
	game.spawn("Car", 1)
	await weave(1, 2.0)
	var recording = game.network(1).get_recording()
	var ghost = add_ghost(recording)
	expect_message("the time 0.50 was not kept: that vehicle's recording begins at")
	ghost.time = 0.5
	await ticks(2)
	# Any further message would fail the test.
	ghost.time = 0.6
	await ticks(2)
	expect_message("crop() lacks what was asked for: the time 50.00 was not kept")
	check("stops at" in recording.crop(lap[9].time, 50.0).get_problem(), "too late an end")
	check("begins at" in recording.crop(0.7, lap[9].time).get_problem(), "too early a start")
	check("get_vehicles()" in recording.crop(0.0, 1.0, "Lorry").get_problem(), "a wrong vehicle")


func test_a_ghosts_settings_may_come_in_any_order():
	start_offline()
	game.spawn("Car", 1)
	await weave(1, 3.0)
	var whole = game.network(1).get_recording()
	var ghost = add_ghost(whole.crop(lap[10].time, lap[20].time))
	ghost.time = lap[150].time
	ghost.recording = whole
	check_equal(ghost.time, lap[150].time, "time")
	await ticks(2)


func test_a_failed_save_leaves_the_old_file():
	var best = VehicleRecording.open("res://recordings/version-2.vrec")
	var path = folder + "/best.vrec"
	check_equal(best.save(path), OK, "saving")
	var nonsense = VehicleRecording.from_bytes("<html>Not found</html>".to_utf8_buffer())
	check("no vehicle recording" in nonsense.get_problem(), "its problem")
	expect_message("is not written, since the recording is empty")
	check_equal(nonsense.save(path), ERR_INVALID_DATA, "saving nothing")
	# The draft of the new file cannot be made, as on a full disk.
	var draft = "%s.%d.part" % [path, OS.get_process_id()]
	DirAccess.make_dir_absolute(draft)
	expect_message("cannot be written")
	check(best.crop(-INF, INF).save(path) != OK, "saving with no draft")
	DirAccess.remove_absolute(draft)
	check_equal(FileAccess.get_file_as_bytes(path), best.to_bytes(), "the old file")
