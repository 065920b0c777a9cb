extends Node
## What a snapshot and a parked car cost in bytes, and what distance and speed cost in precision.

const Drives := preload("res://addons/vehicle_replica/test_kit/drives.gd")
const FollowFigures := preload("res://addons/vehicle_replica/test_kit/follow_figures.gd")
const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")
const Replication := preload("res://addons/vehicle_replica/test_kit/replication.gd")
const Run := preload("res://addons/vehicle_replica/test_kit/run.gd")
const Scenario := preload("res://addons/vehicle_replica/test_kit/scenario.gd")

const SETTLING_TIME := 4.0
const MEASURED_TIME := 5.0
const MORE_CARS := 12
const PARKED_CARS := 50
const FAR := 20_000.0
const FLIGHT_SPEED := 400.0
const FLIGHT_RADIUS := 4000.0
const SEEDS := 5

## The slalom, for playing on a body with no wheels.
var _rows: Array = []


func measure() -> Dictionary:
	await _record_slalom()
	var result := {}
	for method: String in ["default", "synchronizer"]:
		result[method] = {
			"bare": await _snapshot_bytes(Drives.recorded.bind(_rows), method),
			"wheeled": await _snapshot_bytes(Drives.scenario.bind("slalom"), method),
			"parked": (await _send(_car_park(), method)).x / MEASURED_TIME / PARKED_CARS,
			"near": await _gap(Drives.recorded(_rows), method),
			"far": await _gap(_far_out(Drives.recorded(_rows)), method),
			"fast": await _gap(_flight(), method),
		}
	return result


func _record_slalom() -> void:
	var slalom := Drives.scenario("slalom")
	slalom.duration = SETTLING_TIME + MEASURED_TIME
	var run := Run.new(slalom)
	add_child(run)
	await run.start()
	var car: RigidBody3D = run.body(0)
	while run.elapsed() < slalom.duration:
		await get_tree().physics_frame
		_rows.append(_row(car.position, car.quaternion, car.linear_velocity, car.angular_velocity))
	await _discard(run)


## What more cars add to the link's bytes, for each snapshot that they add.
func _snapshot_bytes(make: Callable, method: String) -> float:
	var many: Scenario = make.call()
	for index in MORE_CARS:
		var other: Scenario = make.call()
		other.actors[0].start.origin.x -= 20.0 * (index + 1)
		many.actors.append(other.actors[0])
	var added := await _send(many, method) - await _send(make.call(), method)
	return added.x / added.y


## The bytes and the snapshots that the host sends.
func _send(scenario: Scenario, method: String) -> Vector2:
	var run := Run.new(scenario, Replication.new(method), 100.0, 1)
	run.recording = false
	add_child(run)
	await run.start()
	await run.stage.run_for(SETTLING_TIME)
	var before := _sent(run)
	await run.stage.run_for(MEASURED_TIME)
	var sent := _sent(run) - before
	await _discard(run)
	return sent


func _sent(run: Run) -> Vector2:
	var snapshots := 0.0
	for actor in run.scenario.actors.size():
		var replica := run.body(actor).get_node("Replica") as VehicleReplica
		# The synchronizer sends in every frame.
		snapshots += replica.get_stats().snapshots if replica else run.elapsed() * 60.0
	return Vector2(run.stage.link.get_bytes_sent(1), snapshots)


func _gap(scenario: Scenario, method: String) -> float:
	var gap := 0.0
	for run_seed in SEEDS:
		var run := Run.new(scenario, Replication.new(method), 100.0, run_seed)
		add_child(run)
		await run.play()
		gap += FollowFigures.new(run.track(0, 2), run.track(0)).gap() / SEEDS
		await _discard(run)
	return gap


func _car_park() -> Scenario:
	var park := Scenario.new()
	for index in PARKED_CARS:
		park.add_actor().start = Props.standing(Vector2(index * 4.0, 0.0), index * 0.01)
	return park


func _far_out(scenario: Scenario) -> Scenario:
	scenario.actors[0].start.origin.z += FAR
	return scenario


## A level turn at 4 g.
func _flight() -> Scenario:
	var rows := []
	var spin := Vector3.UP * FLIGHT_SPEED / FLIGHT_RADIUS
	for tick in _rows.size():
		var heading := Quaternion(Vector3.UP, spin.y * tick / 60.0)
		rows.append(_row(Vector3.UP * 500.0, heading, heading * Vector3.BACK * FLIGHT_SPEED, spin))
	var flight := Drives.recorded(rows)
	flight.actors[0].preset = "aircraft"
	flight.actors[0].start_velocity = Vector3.BACK * FLIGHT_SPEED
	return flight


func _row(place: Vector3, turn: Quaternion, velocity: Vector3, spin: Vector3) -> Array:
	var pose := [place.x, place.y, place.z, turn.x, turn.y, turn.z, turn.w]
	return pose + [velocity.x, velocity.y, velocity.z, spin.x, spin.y, spin.z]


func _discard(run: Run) -> void:
	await get_tree().process_frame
	run.free()
