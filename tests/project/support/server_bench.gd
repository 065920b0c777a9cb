extends SceneTree
## The benchmark's worker for server authority. Its arguments are the first seed and the number of
## crashes, and it prints one line of JSON for each measurement.

const Trials = preload("server_trials.gd")
const SEEDS = 8

var trials = Trials.new()


func _initialize():
	await process_frame
	root.add_child(trials)
	var first_seed = OS.get_cmdline_user_args()[0].to_int()
	for round_trip in [100.0, 250.0]:
		trials.round_trip_ms = round_trip
		for index in SEEDS:
			trials.run_seed = first_seed + index
			say("car", {"wrong": await trials.wrong_controls(90.0)})
			await _drives("car", false)
			await _drives("aircraft", true)
		for index in OS.get_cmdline_user_args()[1].to_int():
			trials.run_seed = first_seed + index
			var kind = Trials.Crashes.KINDS[index % Trials.Crashes.KINDS.size()]
			for mode in ["steady", "evasive", "relayed", "mixed"]:
				say(mode, await trials.crash(kind, mode))
	quit()


func _drives(subject, is_stepped):
	var online = await trials.response(is_stepped, true)
	say(subject, {"slower": absf(online - await trials.response(is_stepped, false))})
	say(subject, await trials.follow(is_stepped))
	say(subject, {"other": await trials.other(is_stepped)})
	say(subject, await trials.push(is_stepped))


func say(subject, figures):
	for name in figures:
		print(
			"FIGURE ", JSON.stringify([trials.round_trip_ms, subject, name, float(figures[name])])
		)
