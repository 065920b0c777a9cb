extends SceneTree
## The benchmark's worker for how a replica looks. Its arguments are the first seed and the number
## of seeds, and it prints one line of JSON for each measurement.

const Trials = preload("look_trials.gd")


func _initialize():
	await process_frame
	var trials = Trials.new()
	root.add_child(trials)
	var arguments = OS.get_cmdline_user_args()
	for round_trip in [100.0, 200.0]:
		for mode in ["driver", "server"]:
			for index in arguments[1].to_int():
				trials.round_trip_ms = round_trip
				trials.is_served = mode == "server"
				trials.run_seed = arguments[0].to_int() + index
				for vehicle in Trials.VEHICLES:
					for style in Trials.Driver.STYLES if vehicle == "car" else ["taps"]:
						var subject = "%s, %s, %s" % [mode, vehicle, style]
						var figures = await trials.measure(vehicle, style)
						for name in figures:
							print(
								"FIGURE ",
								JSON.stringify([round_trip, subject, name, figures[name]])
							)
	quit()
