extends Node
## Finds a vehicle scene's size, facing and controls, by trying it out offline on level ground.
## [codeblock]
## var survey := Survey.new()
## add_child(survey)
## var truck := await survey.measure(load("res://truck.tscn"))
## var crash := Crashes.scenario("t_bone", "steady", 1, truck)
## [/codeblock]

const KitAutopilot := preload("autopilot.gd")
const KitLever := preload("lever.gd")
const KitPosture := preload("posture.gd")
const KitPusher := preload("pusher.gd")
const KitRun := preload("run.gd")
const KitScenario := preload("scenario.gd")
const KitTrack := preload("track.gd")
const KitVehicle := preload("vehicle.gd")

const LENGTHS := Vector2(0.1, 50.0)
## A control that gives less than these does not drive, steer or brake: m/s², and rad/m.
const LEAST_THRUST := 0.2
const LEAST_CURVATURE := 0.005
## A throttle gives at least this share of what a boost does.
const LEAST_SHARE := 0.05
## An engine whose range is only guessed is made stronger until it gives this many m/s².
const FEEBLE_THRUST := 1.0
const PULL_TIME := 1.5
## A road car's top speed in staged runs, in m/s.
const FULL_PACE := 30.0
## With a manual gearbox, it drives in the lowest gear that gives this many m/s.
const GEARED_PACE := 24.0
## Its test drive: for so many seconds, at a road car's speed in m/s, with so many m/s² to the side.
const TEST_TIME := 4.0
const TEST_SPEED := 15.0
const TEST_TURN := 2.0
const ADVICE := (
	"List its throttle and steering in controls, and have its script read Input only while "
	+ "is_driven_here(); or give a driver with drive(body, speed, turn_rate)"
)

var _vehicle: KitVehicle
var _levers: Array[KitLever] = []
## The corners of its shapes, in the body's axes.
var _corners := PackedVector3Array()
## Those without any trailer's.
var _body_corners := PackedVector3Array()
## With built-in controls: from the middle of all wheels to the steered ones, in the body's axes.
var _nose := Vector3.ZERO
var _has_visual := false


## Check the result's [code]problem[/code] before you use it. [param driver] has a method
## [code]drive(body, speed, turn_rate)[/code], and takes the place of the autopilot.
func measure(scene: PackedScene, driver: Object = null) -> KitVehicle:
	_vehicle = KitVehicle.new()
	_vehicle.scene = scene
	var standing := [_check, _inspect, _settle, _check_heading]
	for step: Callable in standing + [_find_driver.bind(driver), _find_pace, _test_drive]:
		_vehicle.problem = await step.call()
		if _vehicle.problem:
			break
	return _vehicle


func _check() -> String:
	var root := _vehicle.scene.instantiate()
	if not root:
		return "it cannot be instantiated. Open it in the editor, and mend its errors"
	var problem := ""
	if root is not Node3D:
		problem = "its root is a %s. Give a scene whose root is a Node3D" % root.get_class()
	elif not KitVehicle.replica_in(root):
		problem = (
			"it has no VehicleReplica for a RigidBody3D, VehicleBody3D or CharacterBody3D. "
			+ "Add one to the body"
		)
	else:
		_vehicle.frame = Transform3D(KitVehicle.mount_in(root).basis.inverse())
	root.free()
	return problem


## Looks at it in the tree, where its script has had its say.
func _inspect() -> String:
	var scenario := KitScenario.new()
	scenario.has_ground = false
	scenario.duration = 0.03
	scenario.add_actor(_vehicle)
	var run := KitRun.new(scenario)
	add_child(run)
	await run.play()
	var body: PhysicsBody3D = run.body(0)
	var rigid := body as RigidBody3D
	var is_frozen := rigid != null and rigid.freeze
	_vehicle.slides = rigid == null
	if rigid:
		_vehicle.mass = rigid.mass
	_has_visual = run.replica(0).visual != null
	_vehicle.profile = run.replica(0).profile
	_vehicle.served = run.replica(0).authority_mode == VehicleReplica.SERVER
	_levers.assign(KitLever.list(run.replica(0), body))
	_nose = _nose_of(body) if run.replica(0).controls.is_empty() else Vector3.ZERO
	_corners.clear()
	_body_corners.clear()
	for part in KitVehicle.parts_in(run.instance(0)):
		var corners := KitPosture.of(body).affine_inverse() * part.global_transform * _outline(part)
		_corners += corners
		if part == body:
			_body_corners = corners
	run.free()
	if is_frozen:
		return "its body is frozen. Switch freeze off"
	if _body_corners.is_empty():
		return "its body has no collision shape. Add a CollisionShape3D"
	_fit_box(_vehicle.frame.basis)
	var length := maxf(_vehicle.size.x, _vehicle.size.z)
	if not (length >= LENGTHS.x and length <= LENGTHS.y):
		return "it is %.2f m long. Give a vehicle of 0.1 to 50 m" % length
	return ""


func _settle() -> String:
	# High enough for wheels and rays below the shapes.
	_vehicle.height = _vehicle.size.y / 2.0 + minf(_vehicle.size.x, _vehicle.size.z) / 2.0
	var rest := (await _try(4.0, 0.0, Callable())).poses[-1]
	if not rest.is_finite() or rest.origin.y < 0.0:
		return "it falls through the ground. Give its body a collision_mask"
	if rest.basis.y.y < 0.5 or rest.origin.y > _vehicle.height + 10.0:
		return "it tips over or flies off when left alone. Make it stand on level ground"
	_vehicle.height = rest.origin.y
	return ""


## A kart's script may keep its heading in a variable, and turn the body back to that.
func _check_heading() -> String:
	if not _vehicle.slides:
		return ""
	var nose := (await _try(0.2, 0.0, Callable(), 1.0)).poses[-1].basis.z
	if absf(atan2(nose.x, nose.z) - 1.0) < 0.1:
		return ""
	return "it turns back when it is placed. On teleported, set its heading from its rotation"


func _find_driver(own: Object) -> String:
	for seated: bool in [true, false]:
		_vehicle.seated = seated
		if own:
			var push := await _push(
				func(body: PhysicsBody3D) -> void: own.call("drive", body, 8.0, 0.0)
			)
			if push.length() > LEAST_THRUST:
				_face(push)
				_vehicle.driver = own
				_vehicle.is_driver_built_in = false
		else:
			_vehicle.driver = await _find_autopilot()
		if _vehicle.driver:
			return ""
	if own:
		return "the driver does not move it. Make drive(body, speed, turn_rate) set its controls"
	if _vehicle.slides:
		return "no control drives and steers it. " + ADVICE
	_vehicle.seated = true
	if _vehicle.size.x > _vehicle.size.z:
		_face(Vector3.RIGHT)
	var pusher := KitPusher.new()
	pusher.forward = _vehicle.frame.basis.z
	_vehicle.driver = pusher
	_vehicle.pushed = true
	return ""


func _find_autopilot() -> KitAutopilot:
	var pilot := KitAutopilot.new()
	var pushes: Dictionary[KitLever, Vector3] = {}
	var pull := func(body: PhysicsBody3D, lever: KitLever) -> void:
		pilot.engage(body)
		lever.pull(body, 1.0)
	for lever in _levers:
		if lever.is_gear:
			pilot.gearbox = lever
	for lever in _levers:
		if lever.is_gear:
			continue
		pushes[lever] = await _push(pull.bind(lever))
		while pushes[lever].length() < FEEBLE_THRUST and lever.strengthen():
			pushes[lever] = await _push(pull.bind(lever))
	pilot.throttle = _throttle_among(pushes, await _push(pilot.engage))
	if not pilot.throttle:
		return null
	var best := pushes[pilot.throttle]
	if (_vehicle.frame.basis * best).dot(_nose) < 0.0:
		pilot.throttle.reverse()
		best = -best
	_face(best)
	pilot.forward = _vehicle.frame.basis.z
	pilot.thrust = best.length()
	await _find_steering_and_brake(pilot)
	return pilot if pilot.steering else null


## Of the levers that push it the way that the strongest does, the first that is least like a
## boost. With none pulled, it is pushed by [param idle].
static func _throttle_among(pushes: Dictionary[KitLever, Vector3], idle: Vector3) -> KitLever:
	var strongest := Vector3.ZERO
	for push: Vector3 in pushes.values():
		if (push - idle).length() > strongest.length():
			strongest = push - idle
	var throttle: KitLever = null
	for lever in pushes:
		var thrust := (pushes[lever] - idle).dot(strongest.normalized())
		var is_likelier := not throttle or lever.pedal_likeness() > throttle.pedal_likeness()
		if thrust > maxf(LEAST_THRUST, strongest.length() * LEAST_SHARE) and is_likelier:
			throttle = lever
	return throttle


func _find_steering_and_brake(pilot: KitAutopilot) -> void:
	var speed := 6.0 * _pace_of_size()
	var pull := func(body: PhysicsBody3D, lever: KitLever) -> void:
		if _vehicle.slides:
			pilot.throttle.pull(body, 1.0)
		if lever:
			lever.pull(body, 0.5)
	var shortest := _distance(await _try(PULL_TIME, speed, pull.bind(null))) * 0.9
	for lever in _levers:
		if lever == pilot.throttle or lever.is_gear:
			continue
		var track := await _try(PULL_TIME, speed, pull.bind(lever))
		var turn := 0.0
		for index in range(1, track.times.size()):
			turn += track.spin(index).y * (track.times[index] - track.times[index - 1])
		var curvature := 2.0 * turn / maxf(_distance(track), speed * PULL_TIME / 4.0)
		if absf(curvature) > maxf(absf(pilot.curvature), LEAST_CURVATURE) and lever.least < 0.0:
			pilot.steering = lever
			pilot.curvature = curvature
		elif _distance(track) < shortest:
			pilot.brake = lever
			shortest = _distance(track)


func _find_pace() -> String:
	var floor_it := func(body: PhysicsBody3D) -> void:
		_vehicle.driver.call("drive", body, 35.0, 0.0)
	var top_speed := _last_speed(await _try(20.0, 0.0, floor_it))
	var pilot := _vehicle.driver as KitAutopilot
	while pilot and pilot.gearbox and pilot.gear < pilot.gearbox.most and top_speed < GEARED_PACE:
		pilot.gear += 1
		var in_next_gear := _last_speed(await _try(20.0, 0.0, floor_it))
		if not in_next_gear > top_speed:
			pilot.gear -= 1
			break
		top_speed = in_next_gear
	if not top_speed > 0.5:
		return "it does not get moving on level ground. " + ADVICE
	_vehicle.pace = minf(top_speed / FULL_PACE, _pace_of_size())
	return ""


## Whether it does as it is told. Figures of a vehicle that does not would mean nothing.
func _test_drive() -> String:
	var speed := TEST_SPEED * _vehicle.pace
	var rate := minf(TEST_TURN / speed, 0.5)
	var turn := func(body: PhysicsBody3D) -> void: _vehicle.driver.call("drive", body, speed, rate)
	var track := await _try(TEST_TIME, speed, turn)
	var fastest := 0.0
	var least_upright := 1.0
	for index in range(1, track.times.size()):
		fastest = maxf(fastest, track.velocity(index).length())
		least_upright = minf(least_upright, track.poses[index].basis.y.y)
	var travel := track.velocity(track.times.size() - 1)
	var fault := ""
	if least_upright < 0.0:
		if not _has_visual and _vehicle.size.y > _vehicle.size.z * 0.9:
			return "its body rolls. Set its VehicleReplica's visual to the model that shows it"
		fault = "it turns over"
	elif not (fastest < speed * 2.0 + 5.0):
		fault = "it reaches %.0f m/s" % fastest
	elif travel.length() < speed / 3.0:
		fault = "it slows to %.1f m/s" % travel.length()
	elif _vehicle.pushed and _has_visual:
		fault = "no control turns its visual"
	if not fault:
		return ""
	var doing := _vehicle.describe_driving()
	return "asked for a gentle turn at %.0f m/s, %s. It was %s. %s" % [speed, fault, doing, ADVICE]


## A model looks like the real thing at a speed that goes with the root of its scale.
func _pace_of_size() -> float:
	return minf(sqrt(_vehicle.scale().z), 1.0)


## The acceleration from rest with [param act], in the box's axes.
func _push(act: Callable) -> Vector3:
	var track := await _try(PULL_TIME, 0.0, act)
	var way := (track.poses[-1].origin - track.poses[0].origin).slide(Vector3.UP)
	return way * 2.0 / (PULL_TIME * PULL_TIME)


## Plays it from the origin, with [param act] called on its body in each tick.
func _try(seconds: float, speed: float, act: Callable, heading: float = 0.0) -> KitTrack:
	var scenario := KitScenario.new()
	scenario.duration = seconds
	var actor := scenario.add_actor(_vehicle)
	actor.start = actor.standing(Vector2.ZERO, heading)
	actor.start_velocity = Vector3.BACK * speed
	if act:
		actor.drive = func(body: PhysicsBody3D, _time: float) -> void: act.call(body)
	var run := KitRun.new(scenario)
	add_child(run)
	await run.play()
	var track := run.track(0)
	run.free()
	return track


## Turns the box to [param direction], or to a side of it that is within 5° of that.
func _face(direction: Vector3) -> void:
	var heading := atan2(direction.x, direction.z)
	if absf(heading - snappedf(heading, PI / 2.0)) < deg_to_rad(5.0):
		heading = snappedf(heading, PI / 2.0)
	_fit_box(_vehicle.frame.basis * Basis(Vector3.UP, heading))


func _fit_box(axes: Basis) -> void:
	var box := _box_around(_corners * Transform3D(axes))
	_vehicle.frame = Transform3D(axes, axes * box.get_center())
	_vehicle.size = box.size
	_vehicle.hull = _box_around(_body_corners * _vehicle.frame)


static func _box_around(corners: PackedVector3Array) -> AABB:
	var box := AABB(corners[0], Vector3.ZERO)
	for corner in corners:
		box = box.expand(corner)
	return box


static func _last_speed(track: KitTrack) -> float:
	return track.velocity(track.times.size() - 1).slide(Vector3.UP).length()


static func _distance(track: KitTrack) -> float:
	return track.poses[0].origin.distance_to(track.poses[-1].origin)


static func _outline(body: PhysicsBody3D) -> PackedVector3Array:
	var corners := PackedVector3Array()
	for holder in body.get_shape_owners():
		if body.is_shape_owner_disabled(holder):
			continue
		for index in body.shape_owner_get_shape_count(holder):
			var box := body.shape_owner_get_shape(holder, index).get_debug_mesh().get_aabb()
			for corner in 8:
				corners.append(body.shape_owner_get_transform(holder) * box.get_endpoint(corner))
	return corners


static func _nose_of(body: PhysicsBody3D) -> Vector3:
	var wheels := body.find_children("*", "VehicleWheel3D", false, false)
	var middle := Vector3.ZERO
	for wheel: VehicleWheel3D in wheels:
		middle += wheel.position / wheels.size()
	var nose := Vector3.ZERO
	for wheel: VehicleWheel3D in wheels:
		if wheel.use_as_steering:
			nose += wheel.position - middle
	return nose if nose.length() > 0.01 else Vector3.ZERO
