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
const WIRE_VERSION = 4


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


## How the replica of the first vehicle on `peer` follows it between two times.
func following(run, from = 1.0, to = INF, peer = 2, actor = 0):
	return FollowFigures.new(run.track(actor, peer), run.track(actor), from, to)


## The present distance between a vehicle on two peers.
func gap(run, actor = 0, one = 1, two = 2):
	return run.body(actor, one).global_position.distance_to(run.body(actor, two).global_position)


## A run that has started, with peers 1 to 3 and one car.
func start_car(authority = 1, speed = 15.0):
	var drive = Drives.cruise(speed)
	drive.actors[0].authority = authority
	var run = prepare(drive)
	run.spectators.assign([2, 3])
	await run.start()
	return run


func top_speed(track, from):
	return (
		range(track.index_at(from), track.times.size())
		. map(func(at): return track.velocity(at).length())
		. max()
	)


## A list that gets the arguments of each emission of a signal with up to three.
func heard(source):
	var seen = []
	source.connect(
		func(a = null, b = null, c = null): seen.append([a, b, c].filter(func(x): return x != null))
	)
	return seen


## A list that gets an entry each time that a signal without arguments is emitted.
func emissions(source):
	var seen = []
	source.connect(func(): seen.append(Engine.get_physics_frames()))
	return seen
