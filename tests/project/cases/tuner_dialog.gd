extends VehicleReplicaTest
## The tuner's window, with the real command behind it.

const ENGINES := ["jolt"]
const DEADLINE := 120

const Dialog := preload("res://addons/vehicle_replica/tuner/tuner_dialog.tscn")
const Output := preload("res://addons/vehicle_replica/tuner/output.gd")

var _dialog: AcceptDialog = Dialog.instantiate()
var _scratch := DirAccess.create_temp("tuner-test")
var _out := _scratch.get_current_dir().path_join("car.tres")


func _ready() -> void:
	get_window().size = Vector2i(1280, 900)
	add_child(_dialog)


func part(part_name: String) -> Node:
	return _dialog.get_node("%" + part_name)


func wait_for(condition: Callable) -> void:
	while not condition.call():
		OS.delay_msec(20)
		await get_tree().process_frame


func test_it_asks_before_replacing_shows_progress_and_cancels() -> void:
	ResourceSaver.save(ReplicaProfile.new(), _out)
	var old := FileAccess.get_file_as_string(_out)
	_dialog.open("res://support/tuner/car.tscn")
	check_equal(part("Out").text, "res://support/tuner/car_profile.tres", "suggested file")
	part("Out").text = _out
	part("Start").pressed.emit()
	check(part("Overwrite").visible and not part("Job").is_running(), "it asks first")
	part("Overwrite").get_ok_button().pressed.emit()
	await wait_for(func() -> bool: return part("Progress").value > 0 or part("Cancel").disabled)
	# On a busy machine the first report may already be of the next stage.
	check(part("Status").text in ["Trying each method", "Generation 1"], "it names its stage")
	var pid: int = part("Job").get("_pid")
	part("Cancel").pressed.emit()
	check(not part("Start").disabled, "it can start again")
	if OS.get_name() == "Linux":
		check(not DirAccess.dir_exists_absolute("/proc/%d" % pid), "the command has ended")
	check_equal(FileAccess.get_file_as_string(_out), old, "the old profile")


func test_it_shows_the_commands_error() -> void:
	_dialog.open("res://support/tuner/car.tscn")
	part("Out").text = _out
	part("Drives").text = "no such lap.csv"
	part("Start").pressed.emit()
	await wait_for(func() -> bool: return not part("Start").disabled)
	check("cannot read the drive in no such lap.csv" in part("Report").text, part("Report").text)


func test_its_menu_of_lines_names_each_as_the_command_does() -> void:
	for index: int in part("Line").item_count:
		var option: String = "--line=" + _dialog.LINES[index]
		var parsed := VehicleTunerInternal.new().parse(["--scene=a", "--out=b", option])
		var constant: String = (
			"LINE_" + part("Line").get_item_text(index).replace("-", "").to_upper()
		)
		var wanted := ClassDB.class_get_integer_constant("SimulatedLink", constant)
		check_equal(int(JSON.parse_string(parsed).options.line), wanted, constant)


func test_a_file_that_appears_during_the_search_is_kept() -> void:
	var output := Output.new(_out, false)
	check_equal(output.check(), "", "problem before")
	ResourceSaver.save(ReplicaProfile.new(), _out)
	check_equal(output.save({"blend_time": 0.5, "prediction": 1.0}, "Report"), "", "problem after")
	var tuned: ReplicaProfile = load(output.path)
	check_equal([tuned.blend_time, tuned.prediction], [0.5, 1], "saved values")
	check_equal(load(_out).blend_time, ReplicaProfile.new().blend_time, "the other file's value")
