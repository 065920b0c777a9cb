extends "res://kit_case.gd"

var folder = "user://recorder_%d" % OS.get_process_id()


func _exit_tree():
	if DirAccess.dir_exists_absolute(folder):
		for file in DirAccess.get_files_at(folder):
			DirAccess.remove_absolute(folder.path_join(file))
		DirAccess.remove_absolute(folder)


func save(run, peer):
	var path = folder.path_join("peer%d.vrec" % peer)
	check_equal(run.stage.peers[peer].network.save_recording(path), OK, "saving")
	var recording = VehicleRecording.open(path)
	check_equal(recording.get_problem(), "", "problem")
	return recording


func track(recording, actor):
	return recording.get_track("Vehicle%d/Replica" % actor)


func place(of, time):
	return of.transforms[mini(of.times.bsearch(time - 0.004), of.times.size() - 1)].origin


func first_contact(recording):
	return recording.get_events().filter(func(event): return event.kind == "contact")[0]


## How far the replica of vehicle 1 goes on in its old direction after `time`.
func run_on(recording, time):
	var replica = track(recording, 1)
	var ahead = replica.velocities[replica.times.bsearch(time - 0.2)].normalized()
	return (place(replica, time + 0.1) - place(replica, time)).dot(ahead)


func test_two_files_show_the_frame_in_which_a_replica_pushes_through():
	var frames = {}
	for method in ["no_hand_over", "default"]:
		var run = await play(Crashes.scenario("head_on"), method)
		var host = save(run, 1)
		var client = save(run, 2)
		var impact = first_contact(host).time
		check_less(absf(first_contact(client).time - impact), 0.02, "between the impacts")
		# The client's car has stopped on its own machine, and its replica still comes on.
		var real = track(client, 1)
		var replica = track(host, 1)
		check(real.is_authority[-1] and not replica.is_authority[-1], "roles")
		var at = replica.times.bsearch(impact)
		var ahead = replica.velocities[at - 10].normalized()
		var hit = track(host, 0)
		frames[method] = range(at, at + 30).filter(
			func(frame):
				var time = replica.times[frame]
				var beyond = (place(replica, time) - place(real, time)).dot(ahead)
				var shoved = (place(hit, time) - place(hit, impact)).dot(ahead)
				return beyond > 0.5 and shoved > 0.0
		)
		if method == "no_hand_over" and frames[method]:
			check_less(frames[method][0] - at, 8, "frames from the impact to pushing through")
			check_equal(replica.weights[frames[method][0]], 0.0, "hand-over weight then")
		run.free()
	check(not frames.no_hand_over.is_empty(), "no such frame without the hand-over")
	check_equal(frames.default, [], "such frames with it")


func test_another_profile_shows_what_it_would_have_done():
	var run = await play(Crashes.scenario("head_on"), "no_hand_over")
	var recorded = save(run, 1)
	var replica = track(recorded, 1)
	var same = track(recorded.rerun(run.replica(1, 1).profile), 1)
	var impact = first_contact(recorded).time
	var apart = 0.0
	for frame in replica.times.bsearch(impact + 0.5):
		apart = maxf(
			apart, same.transforms[frame].origin.distance_to(replica.transforms[frame].origin)
		)
	check_less(apart, 0.1, "distance with the same profile")
	var handed_over = recorded.rerun(null)
	check_equal(Array(track(handed_over, 1).weights).max(), 1.0, "weight with the hand-over")
	check_less(run_on(handed_over, impact), run_on(recorded, impact) * 0.5, "pushing on with it")


func test_it_holds_poses_snapshots_and_seat_changes():
	var run = await start_car()
	await seconds(1.0)
	run.replica(0, 1).assign_driver(3)
	await seconds(1.0)
	var recording = save(run, 2)
	var car = track(recording, 0)
	check_equal(recording.get_peer(), 2, "peer")
	check_less(absf(recording.get_end_time() - run.stage.peers[1].network.get_time()), 0.03, "end")
	check_less(car.transforms[-1].origin.distance_to(run.body(0, 2).position), 0.5, "last pose")
	check_less(
		recording.get_bounds("Vehicle0/Replica").size.distance_to(Props.CAR_SIZE), 0.5, "size"
	)
	check_greater(recording.get_snapshots("Vehicle0/Replica").times.size(), 20, "snapshots")
	var seats = recording.get_events().filter(func(event): return event.kind == "driver")
	check_equal(seats.map(func(event): return event.to), [1, 3], "drivers")
	check_equal(recording.save_csv(folder + "/table.csv"), OK, "exporting")
	var rows = FileAccess.get_file_as_string(folder + "/table.csv").split("\n", false)
	check_equal(rows.size(), car.times.size() + 1, "rows")
	check_equal(Array(DirAccess.get_files_at(folder)), ["peer2.vrec", "table.csv"], "files")


func test_it_saves_by_itself_after_a_large_correction_and_a_violation():
	var run = await start_car(2)
	var saved = {}
	for id in [1, 2, 3]:
		var network = run.stage.peers[id].network
		network.recording_folder = folder
		network.autosave_enabled = id != 2
		saved[id] = heard(network.recording_saved)
	await seconds(4.0)
	check_equal(saved, {1: [], 2: [], 3: []}, "files of a calm drive")
	run.body(0, 3).position.x += 4.0
	await seconds(3.0)
	check_equal(saved.values().map(len), [0, 0, 1], "files after a correction on peer 3")
	check("m off" in VehicleRecording.open(saved[3][0][0]).get_reason(), "its reason")
	expect_message("peer 2")
	run.body(0, 2).position.x += 300.0
	await seconds(3.0)
	check_equal(saved.values().map(len), [1, 0, 1], "files after a violation")
	var events = VehicleRecording.open(saved[1][0][0]).get_events()
	check(events.any(func(event): return event.kind == "violation"), "the violation is in it")


func test_only_its_own_old_files_are_deleted():
	DirAccess.make_dir_recursive_absolute(folder)
	var keep = ["auto_the_good_one_peer1.vrec", "2020-01-01_00-00-00_peer1.vrec"]
	for file in keep + range(60).map(func(at): return "auto_2020-01-01_00-00-%d_peer1.vrec" % at):
		FileAccess.open(folder.path_join(file), FileAccess.WRITE).close()
	var run = await start_car()
	var network = run.stage.peers[2].network
	network.recording_folder = folder
	network.autosave_enabled = true
	var saved = heard(network.recording_saved)
	await seconds(1.0)
	run.body(0, 2).position.x += 4.0
	await seconds(3.0)
	var files = DirAccess.get_files_at(folder)
	check_equal(files.size(), 52, "files")
	check(keep[0] in files and keep[1] in files and saved[0][0].get_file() in files, "those kept")


func test_what_cannot_be_saved_or_opened_says_why():
	var run = await start_car()
	var network = run.stage.peers[1].network
	await seconds(3.0)
	save(run, 1)
	var path = folder + "/peer1.vrec"
	var bytes = FileAccess.get_file_as_bytes(path)
	expect_message("cannot be written")
	check(network.save_recording(path + "/inside.vrec") != OK, "saving inside a file")
	network.recording_seconds = 0.0
	expect_message("recording_seconds is 0")
	check_equal(network.save_recording(path), ERR_UNCONFIGURED, "saving nothing")
	check_equal(FileAccess.get_file_as_bytes(path), bytes, "the old file")
	check("does not exist" in VehicleRecording.open(folder + "/no.vrec").get_problem(), "missing")
	FileAccess.open(path, FileAccess.WRITE).store_buffer(bytes.slice(0, bytes.size() * 3 / 4))
	var cut = VehicleRecording.open(path)
	check("cut short" in cut.get_problem(), "a cut file")
	check_greater(track(cut, 0).times.size(), 100, "its frames")
