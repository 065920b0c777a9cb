extends VehicleReplicaTest
## A scene test that stages peers with the addon's test kit.

const CrashFigures = preload("res://addons/vehicle_replica/test_kit/crash_figures.gd")
const Crashes = preload("res://addons/vehicle_replica/test_kit/crashes.gd")
const Drives = preload("res://addons/vehicle_replica/test_kit/drives.gd")
const FollowFigures = preload("res://addons/vehicle_replica/test_kit/follow_figures.gd")
const Props = preload("res://addons/vehicle_replica/test_kit/props.gd")
const Replication = preload("res://addons/vehicle_replica/test_kit/replication.gd")
const Run = preload("res://addons/vehicle_replica/test_kit/run.gd")
const Scenario = preload("res://addons/vehicle_replica/test_kit/scenario.gd")
const Stage = preload("res://addons/vehicle_replica/test_kit/stage.gd")

## The first byte of a forged message.
const WIRE_VERSION = 5


## A run that is in the tree and has not started. A method of "" is the offline reference.
func prepare(scenario, method = "default", round_trip_ms = 100.0, run_seed = 1):
	var run = Run.new(
		scenario, Replication.new(method) if method else null, round_trip_ms, run_seed
	)
	add_child(run)
	return run


## Plays a scenario to its end.
func play(scenario, method = "default", round_trip_ms = 100.0, run_seed = 1):
	var run = prepare(scenario, method, round_trip_ms, run_seed)
	await run.play()
	run.recording = false
	return run


## The same for a vehicle whose script has these controls, each from -1 to 1.
func play_with(controls, scenario, round_trip_ms, run_seed = 1):
	var run = prepare(scenario, "default", round_trip_ms, run_seed)
	var list = func(peer):
		for path in controls:
			var control = SyncedProperty.new()
			control.path = path
			run.replica(0, peer.id).controls.append(control)
	run.populated.connect(list)
	await run.play()
	run.recording = false
	return run


## How the replica of the first vehicle on `peer` follows it between two times.
func following(run, from = 1.0, to = INF, peer = 2, actor = 0):
	return FollowFigures.new(run.track(actor, peer), run.track(actor), from, to)


## The present distance between a vehicle on two peers, whose worlds may be a tick apart.
func gap(run, actor = 0, one = 1, two = 2):
	var times = [one, two].map(func(peer): return run.stage.peers[peer].network.get_world_time())
	var body = run.body(actor, one)
	var ahead = clampf(times[1] - times[0], -1.0 / 60.0, 1.0 / 60.0)
	var moves = body is RigidBody3D and not body.freeze and body.can_process()
	var velocity = body.linear_velocity if moves else Vector3.ZERO
	return (body.global_position + velocity * ahead).distance_to(
		run.body(actor, two).global_position
	)


## A run that has started, with peers 1 to 3 and one car. `on_spawn` gets each peer's replica.
func start_car(authority = 1, speed = 15.0, on_spawn = func(_replica): pass):
	var drive = Drives.cruise(speed)
	drive.actors[0].authority = authority
	var run = prepare(drive)
	run.spectators.assign([2, 3])
	run.populated.connect(func(peer): on_spawn.call(run.replica(0, peer.id)))
	await run.start()
	return run


## Whether a replica is in view. One that waits for its first pose is `visible` for a second, but is
## neither drawn nor solid.
static func is_shown(body):
	return body.visible and PhysicsServer3D.body_get_collision_layer(body.get_rid()) != 0


## Gives a node something to draw, and returns a function that says whether the renderer has that.
static func add_mesh(node):
	var mesh = MeshInstance3D.new()
	mesh.mesh = BoxMesh.new()
	mesh.custom_aabb = AABB(-Vector3.ONE, Vector3.ONE * 2.0)
	node.add_child(mesh)
	return func():
		var everywhere = AABB(-Vector3.ONE * 1e4, Vector3.ONE * 2e4)
		var scenario = mesh.get_world_3d().scenario
		return mesh.get_instance_id() in RenderingServer.instances_cull_aabb(everywhere, scenario)


## A scene of `root` and the nodes that it owns. The nodes are freed.
static func packed(root):
	var scene = PackedScene.new()
	scene.pack(root)
	root.free()
	return scene


func top_speed(track, from):
	return (
		range(track.index_at(from), track.times.size())
		. map(func(at): return track.velocity(at).length())
		. max()
	)


## A list that gets the arguments of each emission of a signal with up to four.
func heard(source):
	var seen = []
	source.connect(
		func(a = null, b = null, c = null, d = null):
			seen.append([a, b, c, d].filter(func(x): return x != null))
	)
	return seen


## A list that gets an entry each time that a signal without arguments is emitted.
func emissions(source):
	var seen = []
	source.connect(func(): seen.append(Engine.get_physics_frames()))
	return seen


## A message with `bytes` for the reliable property at `path` of the first vehicle.
func forged_value(path, bytes):
	# Gzip ends in the CRC-32 of its content, and then that content's length.
	var zipped = path.to_utf8_buffer().compress(FileAccess.COMPRESSION_GZIP)
	var message = PackedByteArray([WIRE_VERSION, 8, 0])
	for number in [zipped.decode_u32(zipped.size() - 8), bytes.size()]:
		while number > 127:
			message.append(number & 127 | 128)
			number >>= 7
		message.append(number)
	return message + bytes


## Known miss: `value` is not yet below `target`, so it reports that and is held to `guard`.
func check_missed(value, target, guard, what):
	if value >= target:
		print("Known miss: %s is %.3f, against a target of under %s" % [what, value, target])
	check_less(value, guard, what)


func is_jolt():
	return ProjectSettings.get_setting_with_override("physics/3d/physics_engine") == "Jolt Physics"
