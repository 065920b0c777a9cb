extends GameTest


func test_a_worse_link_and_a_worse_profile_show():
	var usual = await drive(CAR, "swerves")
	check_less(usual.gap, 0.1, "gap")
	round_trip_ms = 300.0
	peer_count = 3
	check_greater((await drive(CAR, "swerves")).gap, usual.gap * 2.0, "gap when relayed")
	round_trip_ms = 100.0
	peer_count = 2
	vehicle_profile = load("res://addons/vehicle_replica/presets/classic.tres")
	check_greater((await drive(CAR, "swerves")).gap, usual.gap * 5.0, "gap of classic")


func test_my_own_drive():
	var seen = []
	var control = func(body, _time):
		body.engine_force = 2000.0
		seen.append(body.position.z)
	check_less((await drive_by(CAR, 3.0, control)).gap, 0.1, "gap")
	check_greater(seen[-1], 5.0, "distance")


## The game's own classes have the names that the addon's scripts might give each other.
func test_every_script_of_the_addon_compiles():
	for folder in ["test_kit", "tuner", "viewer"]:
		var path = "res://addons/vehicle_replica/" + folder
		for file in DirAccess.get_files_at(path):
			if file.ends_with(".gd"):
				check(load(path.path_join(file)).can_instantiate(), file)


func test_a_sound_that_plays_to_the_end():
	var engine = AudioStreamPlayer3D.new()
	engine.stream = AudioStreamGenerator.new()
	engine.autoplay = true
	add_child(engine)
	await ticks(5)
	check(engine.playing, "it is silent")
