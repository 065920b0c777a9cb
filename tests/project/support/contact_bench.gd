extends SceneTree
## The benchmark's worker for long contact. Its arguments are the first seed and the numbers of
## duels and of races on each track. It prints one line of JSON for each measurement.

const Trials = preload("contact_trials.gd")

const ROUND_TRIPS = [100.0, 200.0]
const BAD_LINES = {mobile = SimulatedLink.LINE_MOBILE, congested = SimulatedLink.LINE_CONGESTED}

var trials = Trials.new()


func _initialize():
	await process_frame
	root.add_child(trials)
	var arguments = Array(OS.get_cmdline_user_args()).map(func(it): return it.to_int())
	for index in arguments[1]:
		trials.run_seed = arguments[0] + index
		await _duel()
		if index < arguments[2] * 3:
			await _lean_and_pinch()
		if index < arguments[2] / 2:
			await _first_corner()
		if index < arguments[2]:
			for track in Trials.Races.KitCircuit.KINDS:
				await _race(track)
	quit()


func _duel():
	var throws = await trials.throws_offline()
	for mode in ["driver", "server"]:
		trials.is_served = mode == "server"
		for round_trip in ROUND_TRIPS:
			trials.round_trip_ms = round_trip
			var found = await trials.duel()
			_report(mode, {overlap = found.overlap, real_overlap = found.real_overlap})
			if throws == 0:
				_report(mode, {harmless = 1, invented = found.is_thrown, wrong = found.is_thrown})
			elif throws == 3:
				_report(mode, {hard = 1, missed = not found.is_thrown, wrong = not found.is_thrown})
	trials.is_served = false


func _lean_and_pinch():
	for round_trip in ROUND_TRIPS:
		trials.round_trip_ms = round_trip
		_report("ball", await trials.pinch())
		_report("leaning", {distance = await trials.leaning()})
	trials.round_trip_ms = 300.0
	_report("leaning", {distance = await trials.leaning()})


func _first_corner():
	var offline = await trials.first_corner(false)
	for round_trip in ROUND_TRIPS:
		trials.round_trip_ms = round_trip
		var found = await trials.first_corner(true)
		_report("corner", {overlap = found.overlap - offline.overlap, teleports = found.teleports})


func _race(track):
	var offline = await trials.race(track, false)
	for round_trip in ROUND_TRIPS:
		trials.round_trip_ms = round_trip
		var found = await trials.race(track, true)
		var spins = float(found.spins - offline.spins) / Trials.Races.CARS
		_report("pack", {spins = spins, touching = found.touching, offline = offline.touching})
	trials.round_trip_ms = ROUND_TRIPS[0]
	var others = func(figures):
		return figures.spun.filter(func(car): return car != Trials.BAD_PEER - 1)
	for line in BAD_LINES:
		var found = await trials.race(track, true, BAD_LINES[line])
		var spins = others.call(found).size() - others.call(offline).size()
		_report("bad line", {spins = spins / (Trials.Races.CARS - 1.0)})


func _report(subject, figures):
	for name in figures:
		var line = [trials.round_trip_ms, subject, name, float(figures[name])]
		print("FIGURE ", JSON.stringify(line))
