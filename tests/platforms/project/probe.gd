extends Node
## Plays one race of the online_race example by itself, prints what it has seen, and quits.
##
## It takes the example's options, and: --cars=NUMBER; --rtc=ID, to connect two browsers as that
## peer; --save and --open, for a recording. Clients add 100 ms and 2% loss to their vehicles'
## traffic.

const MAIN = preload("res://examples/online_race/main.tscn")
const RECORDING = "user://kept.vrec"
## It reports on this many ticks before the winner's finish.
const TICKS = 900

var _options = {}
var _main = MAIN.instantiate()
var _race = _main.get_node("Race")
var _ticks = []
var _is_racing = false
## The shared clock minus the wall clock. It is read in a frame, since a tick waits for the next.
var _clock_offset = 0.0


func _ready():
	for argument in OS.get_cmdline_user_args():
		_options[argument.get_slice("=", 0)] = argument.get_slice("=", 1)
	_race.grid_size = int(_options.get("--cars", 6))
	_main.get_node("VehicleNetwork").bad_network = VehicleNetwork.BAD_NETWORK_AVERAGE
	add_child(_main)
	if "--rtc" in _options:
		# Not preloaded, since the other Godots have no WebRTC.
		add_child(load("res://rtc.gd").new(int(_options["--rtc"])))
		if multiplayer.is_server():
			_main._enter()
	if "--save" in _options:
		_save()
	elif "--open" in _options:
		print("[probe] opened ", hash(VehicleRecording.open(RECORDING).to_bytes()))
		get_tree().quit()


func _process(_delta):
	_clock_offset = _race.network.get_time() - Time.get_unix_time_from_system()


func _physics_process(_delta):
	if _race.state.players.size() == 2:
		_race.get_ready()
	for car in _race.cars:
		car.autopilot = true
	if _race.state.phase == _race.State.Phase.RESULTS:
		_report()
	elif _race.time() > 5.0 and not _race.state.racers.any(_race.state.has_finished):
		_record()


func _record():
	if not _is_racing:
		_is_racing = true
		print("[probe] races")
	var cars = {}
	for car in _race.cars:
		cars[car.name] = [car.position.x, car.position.y, car.position.z]
	var busy = JavaScriptBridge.eval("window.busy") if OS.has_feature("web") else NAN
	var wall = Time.get_unix_time_from_system()
	_ticks.append({wall = wall, clock = _race.network.get_world_time(), sent = 0, cars = cars})
	_ticks[-1].clock_offset = _clock_offset
	_ticks[-1].busy = busy if is_finite(busy) else 0.0
	if _ticks.size() > TICKS:
		_ticks.pop_front()


func _report():
	set_physics_process(false)
	var own = _race.cars[_race.own_index()]
	var offsets = _ticks.map(func(tick): return tick.clock_offset)
	offsets.sort()
	var summary = {
		clock_offset = offsets[offsets.size() / 2],
		times = _race.state.racers.map(func(racer): return Array(racer.times)),
		own_times = Array(_race.state.racers[_race.own_index()].times),
		is_seated = _race.own_index() < 0 or own.replica.is_driven_here(),
		car = own.name,
		cars = _race.cars.size(),
	}
	if OS.has_feature("web"):
		summary.tick_ms = (_ticks[-1].busy - _ticks[0].busy) / (_ticks.size() - 1)
	var id = multiplayer.get_unique_id()
	var recording = {id = id, round_trip = 0, violations = 0, step = 1.0 / 60.0, ticks = _ticks}
	print("[probe] sums up ", JSON.stringify(summary, "", false, true))
	print("[probe] by the wall clock ", JSON.stringify(recording, "", false, true))
	for tick in _ticks:
		tick.wall = tick.clock
	print("[probe] by world time ", JSON.stringify(recording, "", false, true))
	# The host goes last, since a client that loses it ends with an error.
	await get_tree().create_timer(5.0 if multiplayer.is_server() else 2.0).timeout
	get_tree().quit()


func _save():
	_race.enter("Alone", "")
	_race.get_ready()
	# By then the browser has stored all that Godot has written as it started.
	await get_tree().create_timer(6.0).timeout
	var recording = _race.network.get_recording()
	recording.save(RECORDING)
	print("[probe] saved ", hash(recording.to_bytes()))
