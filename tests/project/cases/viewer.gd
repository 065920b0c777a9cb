extends "res://kit_case.gd"

const ENGINES = ["jolt"]
const Layer := preload("res://addons/vehicle_replica/viewer/layer.gd")
const Viewer := preload("res://addons/vehicle_replica/viewer/viewer.gd")
const SCENE := "res://addons/vehicle_replica/viewer/viewer.tscn"
const CLASSIC := "res://addons/vehicle_replica/presets/classic.tres"
const CLIENT_CAR := "Vehicle1/Replica"

var _folder := "user://viewer_%d" % OS.get_process_id()
var _host := _folder.path_join("host.vrec")
var _client := _folder.path_join("client.vrec")
var _viewer: Viewer


func _exit_tree() -> void:
	for file in DirAccess.get_files_at(_folder):
		DirAccess.remove_absolute(_folder.path_join(file))
	DirAccess.remove_absolute(_folder)


func test_two_peers_are_laid_over_each_other() -> void:
	var run := await _record("no_hand_over")
	var measured: FollowFigures = following(run, 1.0, INF, 1, 1)
	_viewer.open([_host])
	var from_snapshots := _viewer.replay.figures.gaps[0].peak(_viewer.replay.end - 3.0)
	_viewer.open([_client, _host])
	check_equal(_titles(), ["Peer 1", "Peer 2"], "layers")
	check_equal(_notice(), "", "notice")
	check_equal(_viewer.replay.vehicle, CLIENT_CAR, "the vehicle")
	var gap := _viewer.replay.figures.gaps[0]
	var worst := gap.peak(_viewer.replay.end - 3.0)
	check_greater(worst, 1.0, "the worst gap")
	check_less(absf(worst - measured.worst_gap()), 0.1, "from the gap that the stage measured")
	check_less(absf(from_snapshots - worst), 0.3, "from the gap that one file alone gives")

	_viewer.replay.seek(gap.times[gap.values.find(worst)])
	var cars: Array = _viewer.get_node("%World").cars
	check_equal(cars.size(), 4, "boxes")
	# Each layer has its own vehicle first.
	var apart: float = cars[1].position.distance_to(cars[2].position)
	check_less(absf(apart - worst), 0.05, "the boxes' distance from the plotted gap")
	var camera: Camera3D = _viewer.get_node("%World").camera
	check(camera.is_position_in_frustum(cars[2].position), "the camera looks elsewhere")

	var layers: Tree = _viewer.get_node("%Layers")
	layers.button_clicked.emit(layers.get_root().get_child(0), 0, 0, MOUSE_BUTTON_LEFT)
	await ticks(2)
	check_equal(_titles(), ["Peer 2"], "layers after closing one")
	check_equal(cars.size(), 2, "boxes after closing one")


func test_the_chosen_car_is_in_view_as_soon_as_a_file_opens() -> void:
	await _record("default")
	for path in [_host, _client]:
		_viewer.open([path])
		var world := _viewer.get_node("%World")
		# The peer's own car is there first, and the replica is the chosen one.
		var chosen: Node3D = world.cars[1]
		check(
			chosen.visible and world.camera.is_position_in_frustum(chosen.position), "not in view"
		)
		_viewer.replay.close(_viewer.replay.layers[0])


func test_a_car_that_stands_or_turns_back_stays_in_view() -> void:
	var scenario := Scenario.new()
	scenario.duration = 9.0
	scenario.add_actor().start.origin.x = 10.0
	scenario.add_actor().drive = func(body: RigidBody3D, time: float) -> void:
		body.linear_velocity.z = 10.0 * sin(time)
	await _record("default", scenario)
	_viewer.open([_host, _client])
	var cars: Array = _viewer.get_node("%World").cars
	check_equal(cars.size(), 4, "boxes")
	var missing := 0
	for frame in 450:
		_viewer.replay.seek(_viewer.replay.start + 1.0 + frame / 60.0)
		missing += cars.filter(func(car: Node3D) -> bool: return not car.visible).size()
	check_equal(missing, 0, "times that a box is missing")


func test_keys_plots_and_events_move_the_time() -> void:
	await _record("default")
	_viewer.open([_host, _client])
	var replay := _viewer.replay
	var events: ItemList = _viewer.get_node("%Events")
	var crash := replay.events().map(func(it: Dictionary) -> String: return it.kind).find("contact")
	check("Crashes at" in events.get_item_text(crash), "the crash is not listed")
	events.item_selected.emit(crash)
	_press(KEY_RIGHT)
	var first := replay.time
	check_less(absf(first - replay.events()[crash].time), 0.02, "from the crash")
	_press(KEY_RIGHT)
	check_less(absf(replay.time - first - 1.0 / 60.0), 1e-4, "a step's difference from a tick")
	check_greater(replay.figures.weights[0].value_at(replay.time), 0.9, "the hand-over weight")
	_press(KEY_LEFT)
	check_less(absf(replay.time - first), 1e-6, "after a step on and back")
	_press(KEY_SPACE)
	await seconds(0.5)
	_press(KEY_SPACE)
	await seconds(0.5)
	check_less(absf(replay.time - first - 0.5), 0.02, "error after playing for 0.5 s")
	_press(KEY_END)
	_press(KEY_RIGHT)
	check_equal(replay.time, replay.end, "the time after the end")

	var plot: Control = _viewer.get_node("%Plots").gap
	var whole: float = plot.to - plot.from
	_click(plot, MOUSE_BUTTON_LEFT)
	var middle := replay.time
	check_less(absf(middle - (replay.start + replay.end) / 2.0), whole * 0.05, "from the middle")
	_click(plot, MOUSE_BUTTON_WHEEL_UP)
	check_less(plot.to - plot.from, whole * 0.9, "the span after zooming in")
	check_less(absf(plot.time_at(plot.size.x / 2.0) - middle), 1e-3, "drift under the mouse")


func test_a_rerun_shows_the_difference_and_is_exported() -> void:
	await _record("default")
	_viewer.open([_host, _client, CLASSIC])
	var replay := _viewer.replay
	check_equal(
		_titles(), ["Peer 1", "Peer 2", "Peer 1 with classic", "Peer 2 with classic"], "layers"
	)
	check_equal(replay.layers[2].events, [], "events that the rerun repeats")
	var run_up := func(layer: int) -> float:
		return replay.figures.gap_of(replay.layers[layer]).value_at(replay.start + 2.5)
	check_less(run_up.call(0), 0.1, "the gap before the crash")
	check_greater(run_up.call(2), 0.4, "the same with a profile that draws in the past")
	replay.profile.offset_max = 0.0
	await seconds(0.6)
	check_less(run_up.call(2), 0.1, "the same after that is edited to draw at the present")

	var menu: PopupMenu = _viewer.get_node("%Toolbar/Export").get_popup()
	menu.index_pressed.emit(2)
	await ticks(2)
	var dialog: FileDialog = _viewer.toolbar.find_children("*", "FileDialog", false, false)[0]
	dialog.get_ok_button().pressed.emit()
	var rows := FileAccess.get_file_as_string(_folder.path_join("host_classic.csv")).split(
		"\n", false
	)
	check_greater(rows.size(), replay.layers[2].tracks[CLIENT_CAR].times.size(), "rows")
	check("is exported" in _notice(), "nothing is said of the export")
	expect_message("cannot be written")
	_viewer.export_csv(replay.layers[0], _host.path_join("below a file.csv"))
	check("cannot be written" in _notice(), "nothing is said of the failure")
	_viewer.get_node("%Toolbar/Profile").item_selected.emit(0)
	check_equal(_titles(), ["Peer 1", "Peer 2"], "layers with no profile")


func test_bad_files_are_named_and_what_is_intact_opens() -> void:
	var run := await _record("default")
	var bytes := FileAccess.get_file_as_bytes(_client)
	var complaints: Dictionary[String, String] = {
		_folder.path_join("absent.vrec"): "does not exist",
		_folder.path_join("absent.tres"): "does not exist",
		_write("empty.vrec", []): "no vehicle recording",
		_write("letter.vrec", "Dear Sir".to_utf8_buffer()): "no vehicle recording",
		"res://demo/ui/theme.tres": "is no ReplicaProfile",
		_write("cut.vrec", bytes.slice(0, bytes.size() * 3 / 4)): "cut short",
	}
	for path in complaints:
		check_equal(_titles(), [], "layers before " + path)
		_viewer.open([path])
		check(path in _notice() and complaints[path] in _notice(), path + " gives " + _notice())
		await ticks(1)
	check_equal(_titles(), ["Peer 2"], "layers from the cut file")
	check_greater(_viewer.replay.end - _viewer.replay.start, 1.0, "seconds that are left of it")

	var network: VehicleNetwork = run.stage.peers[1].network
	network.recording_seconds = 1.0
	await seconds(4.0)
	network.save_recording(_host)
	_viewer.open([_host])
	check("shares no moment" in _notice(), "a later recording gives " + _notice())


func test_the_scene_opens_the_files_on_its_command_line() -> void:
	await _record("default")
	var output: Array[String] = []
	var project := ProjectSettings.globalize_path("res://")
	var arguments := ["--headless", "--path", project, "--quit-after", "3", SCENE, "--"]
	var cut := _write("cut.vrec", FileAccess.get_file_as_bytes(_client).slice(0, -100))
	arguments += [ProjectSettings.globalize_path(_host), cut, CLASSIC]
	var code := OS.execute(OS.get_executable_path(), arguments, output, true)
	check_equal(code, 0, "exit code")
	check(output[0].count("cut short") == 1, "it prints " + output[0])
	check("ERROR" not in output[0] and "host.vrec" not in output[0], "it prints " + output[0])


## Saves a scenario on both peers, and shows an empty viewer.
func _record(method: String, scenario: Scenario = Crashes.scenario("head_on")) -> Run:
	var run: Run = await play(scenario, method)
	run.stage.peers[1].network.save_recording(_host)
	run.stage.peers[2].network.save_recording(_client)
	get_window().size = Vector2i(1100, 720)
	_viewer = load(SCENE).instantiate()
	get_window().add_child(_viewer)
	tree_exiting.connect(_viewer.queue_free)
	await ticks(2)
	return run


func _write(file: String, bytes: PackedByteArray) -> String:
	FileAccess.open(_folder.path_join(file), FileAccess.WRITE).store_buffer(bytes)
	return _folder.path_join(file)


func _titles() -> Array:
	return _viewer.replay.layers.map(func(layer: Layer) -> String: return layer.title)


func _notice() -> String:
	var label: Label = _viewer.get_node("%Notice")
	return label.text if label.is_visible_in_tree() else ""


func _press(code: Key) -> void:
	var key := InputEventKey.new()
	key.keycode = code
	key.pressed = true
	get_viewport().push_input(key)


func _click(control: Control, button: MouseButton) -> void:
	for pressed: bool in [true, false]:
		var click := InputEventMouseButton.new()
		click.position = control.get_global_rect().get_center()
		click.button_index = button
		click.pressed = pressed
		get_viewport().push_input(click)
