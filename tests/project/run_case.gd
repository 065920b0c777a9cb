extends SceneTree
## Runs one test. The arguments after "--" are: script, function, engine, deadline in seconds.

const SceneCase := preload("res://scene_case.gd")
const ENGINE_CLASSES := {"jolt": "JoltPhysics", "godot_physics": "GodotPhysics"}
## The harness kills this process at the deadline. Should the harness die, it quits this much later.
const ORPHAN_SECONDS := 10

var _give_up_msec := 0


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	if arguments.size() != 4:
		_abandon("expected: -- <script> <function> <jolt|godot_physics> <deadline>")
		return
	_give_up_msec = (arguments[3].to_int() + ORPHAN_SECONDS) * 1000
	await process_frame
	_run(arguments[0], arguments[1], arguments[2])


func _process(_delta: float) -> bool:
	return Time.get_ticks_msec() > _give_up_msec


func _run(path: String, function: String, engine: String) -> void:
	# With physics on its own thread, the space can only be asked in a tick.
	await physics_frame
	# Godot falls back to GodotPhysics3D without a word if it does not know the chosen engine.
	var running := root.world_3d.direct_space_state.get_class()
	if not running.begins_with(ENGINE_CLASSES[engine]):
		_abandon("the engine should be %s, but its space is a %s" % [engine, running])
		return
	await process_frame
	var script := load(path) as GDScript
	if script == null or not script.can_instantiate():
		_abandon("%s does not compile" % path)
		return
	var case := script.new() as SceneCase
	if case == null:
		_abandon('%s must start with: extends VehicleReplicaTest' % path)
		return

	root.add_child(case)
	await case.call(function)
	var checks_made := case.checks_made
	# Errors in tearing the scene down belong to the test too.
	case.queue_free()
	await process_frame
	await process_frame
	print("[case] finished, checks: ", checks_made)
	quit()


func _abandon(reason: String) -> void:
	print("[case] failed: ", reason)
	quit(1)
