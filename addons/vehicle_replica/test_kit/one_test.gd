extends SceneTree
## Runs one test. The arguments after "--" are: script, function, deadline in seconds.

const KitChecks := preload("checks.gd")

## The parent kills this process at the deadline. Should the parent die, it quits this much later.
const ORPHAN_SECONDS := 10
## The audio server lets go of a stopped sound after this many mixes, which come in real time.
const MIXES := 3

var _give_up_msec := 0
var _has_sound := false


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	if arguments.size() < 3:
		_abandon("expected: -- <script> <function> <deadline>. Use run_tests.gd instead")
		return
	_give_up_msec = (arguments[2].to_int() + ORPHAN_SECONDS) * 1000
	await process_frame
	node_added.connect(_on_node_added)
	_run(arguments[0], arguments[1])


func _process(_delta: float) -> bool:
	return Time.get_ticks_msec() > _give_up_msec


func _run(path: String, function: String) -> void:
	var script := load(path) as GDScript
	if script == null or not script.can_instantiate():
		_abandon("%s does not compile" % path)
		return
	var case := script.new() as KitChecks
	if case == null:
		_abandon("%s must start with: extends VehicleReplicaTest" % path)
		return

	root.add_child(case)
	await case.call(function)
	var checks_made := case.checks_made
	# Errors in tearing the scene down belong to the test too.
	case.queue_free()
	await process_frame
	await process_frame
	if _has_sound:
		await _let_sounds_end()
	print("[case] finished, checks: ", checks_made)
	quit()


func _on_node_added(node: Node) -> void:
	if node is AudioStreamPlayer or node is AudioStreamPlayer2D or node is AudioStreamPlayer3D:
		_has_sound = true


## A sound that the audio server still holds at the exit would be reported as a leak.
func _let_sounds_end() -> void:
	var give_up := Time.get_ticks_msec() + 2000
	var mixes := 0
	while mixes < MIXES and Time.get_ticks_msec() < give_up:
		var before := AudioServer.get_time_since_last_mix()
		OS.delay_msec(2)
		mixes += int(AudioServer.get_time_since_last_mix() < before)
	await process_frame
	await process_frame


func _abandon(reason: String) -> void:
	print("[case] failed: ", reason)
	quit(1)
