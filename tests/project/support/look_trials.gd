extends Node
## What the scene tests and the benchmark measure of how a replica looks. Peer 2 drives, the host is
## a dedicated server, and peer 3 watches. Under server authority it drives too, and so runs ahead.

const Driver = preload("res://addons/vehicle_replica/test_kit/driver.gd")
const FollowFigures = preload("res://addons/vehicle_replica/test_kit/follow_figures.gd")
const Kinds = preload("kinds.gd")
const LookFigures = preload("res://addons/vehicle_replica/test_kit/look_figures.gd")
const Posture = preload("res://addons/vehicle_replica/test_kit/posture.gd")
const Props = preload("res://addons/vehicle_replica/test_kit/props.gd")
const Replication = preload("res://addons/vehicle_replica/test_kit/replication.gd")
const Run = preload("res://addons/vehicle_replica/test_kit/run.gd")
const Scenario = preload("res://addons/vehicle_replica/test_kit/scenario.gd")
const Survey = preload("res://addons/vehicle_replica/test_kit/survey.gd")

## Each one's speed in m/s, and its steering at full lock.
const VEHICLES = {
	"car": Vector2(30.0, 0.06),
	"truck": Vector2(20.0, 0.06),
	"bike": Vector2(20.0, 0.02),
	"ray_car": Vector2(18.0, 0.25),
	"sphere_car": Vector2(18.0, 0.3),
}
## The replica learns in these first seconds, which are not measured.
const SETTLING = 6.0

var round_trip_ms = 100.0
var run_seed = 1
var duration = 30.0
var is_served = false


func scenario(vehicle, style):
	var drive = Kinds.bike(run_seed) if vehicle == "bike" else Scenario.new()
	if vehicle.ends_with("_car"):
		var survey = Survey.new()
		add_child(survey)
		drive.add_actor(await survey.measure(load("res://examples/%s/car.tscn" % vehicle)))
		drive.actors[0].vehicle.seated = true
		survey.queue_free()
	elif vehicle == "car":
		drive.add_actor().build = Props.racer
	elif vehicle == "truck":
		drive.add_actor().build = Props.vehicle.bind(Props.TRUCK_SIZE, Props.TRUCK_MASS)
		drive.actors[0].start = Props.standing(Vector2.ZERO, 0.0, Props.TRUCK_SIZE)
		drive.actors[0].mass = Props.TRUCK_MASS
	var actor = drive.actors[0]
	actor.authority = 2
	actor.preset = "car"
	actor.start.origin.z = -900.0
	actor.start_velocity = Vector3.BACK * VEHICLES[vehicle].x
	actor.drive = _drive.bind(VEHICLES[vehicle], style)
	drive.duration = SETTLING + duration
	drive.spectators.assign([3])
	if is_served:
		var watcher = drive.add_actor()
		watcher.authority = 3
		watcher.start.origin += Vector3(300.0, 0.0, -900.0)
		drive.serve()
	return drive


func prepare(drive):
	var run = Run.new(drive, Replication.new(), round_trip_ms, run_seed)
	run.replication.overrides.full_rate_distance = 10_000.0
	run.populated.connect(
		func(peer):
			peer.network.recording_seconds = 0.0
			run.replica(0, peer.id).authority_mode = int(is_served)
	)
	add_child(run)
	return run


func measure(vehicle, style):
	var run = prepare(await scenario(vehicle, style))
	await run.play()
	var look = LookFigures.new(run.track(0, 3), run.track(0), SETTLING)
	var figures = {
		"slide": look.slide,
		"turning": look.turning,
		"wag": look.wag,
		"gap": FollowFigures.new(run.track(0, 3), run.track(0), SETTLING).gap(),
		"upload": run.bytes_per_second(2),
	}
	run.free()
	return figures


## [param manner] is the speed and the lock.
func _drive(body, _time, manner, style):
	var facing = Posture.of(body).basis.z
	var homeward = -signf(facing.x) * float(absf(facing.x) > 0.1)
	var steering = Driver.of(body, style, run_seed).roam(homeward) * manner.y
	var throttle = float(body.linear_velocity.length() < manner.x)
	if body is VehicleBody3D:
		body.steering = steering
		body.engine_force = throttle * body.mass * 1.5
	else:
		# The examples' scripts read the keys.
		Input.action_press("ui_up", throttle)
		Input.action_press("ui_left", maxf(steering, 0.0))
		Input.action_press("ui_right", maxf(-steering, 0.0))
