extends RefCounted
## The staged drives of a game's own vehicle, which is the host's. A seed varies speeds and turns.

const KitAutopilot := preload("autopilot.gd")
const KitDriver := preload("driver.gd")
const KitProps := preload("props.gd")
const KitScenario := preload("scenario.gd")
const KitVehicle := preload("vehicle.gd")

const KINDS: Array[String] = [
	"slalom", "taps", "stop_and_go", "wheel", "swerves", "holds", "jump", "no_ramp"
]
const DURATION := 6.0
## A roaming driver uses this share of the lock, which most vehicles have the grip for.
const ROAMING_LOCK := 0.7


static func scenario(kind: String, vehicle: KitVehicle, drive_seed: int = 0) -> KitScenario:
	assert(kind in KINDS, "Use one of KINDS.")
	var random := RandomNumberGenerator.new()
	random.seed = hash([kind, drive_seed])
	var drive := KitScenario.new()
	drive.duration = DURATION
	var speed := random.randf_range(12.0, 26.0) * vehicle.pace
	# The turn rate that gives 3 to 6 m/s² to the side.
	var turn := random.randf_range(3.0, 6.0) / maxf(speed, 4.0)
	var rhythm := random.randf_range(1.5, 3.0)
	var plan: Callable
	match kind:
		"slalom":
			plan = func(time: float) -> Vector2: return Vector2(speed, turn * cos(time * rhythm))
		"stop_and_go":
			speed *= 0.6
			plan = func(time: float) -> Vector2:
				return Vector2(0.0 if time > rhythm and time < rhythm + 2.5 else speed, turn / 4.0)
		"swerves":
			plan = func(time: float) -> Vector2:
				return Vector2(speed + 4.0 * sin(time), turn * roundf(sin(time * rhythm)))
		"jump":
			drive.scenery.append(_ramp(vehicle, speed * rhythm, random.randf_range(0.06, 0.14)))
			plan = func(_time: float) -> Vector2: return Vector2(speed, 0.0)
	var actor := drive.add_actor(vehicle)
	actor.start_velocity = Vector3.BACK * speed
	if kind in KitDriver.STYLES:
		actor.drive = _roam.bind(vehicle, kind, drive_seed, speed)
		return drive
	actor.drive = func(body: PhysicsBody3D, time: float) -> void:
		var wanted: Vector2 = plan.call(time)
		vehicle.driver.call("drive", body, maxf(wanted.x, 0.0), wanted.y)
	return drive


static func _roam(
	body: PhysicsBody3D,
	_time: float,
	vehicle: KitVehicle,
	style: String,
	drive_seed: int,
	speed: float
) -> void:
	var driver: KitDriver = KitDriver.of(body, style, drive_seed)
	var share := driver.roam() * ROAMING_LOCK
	if vehicle.driver is KitAutopilot:
		(vehicle.driver as KitAutopilot).steer_by(body, speed, share)
	else:
		vehicle.driver.call(
			"drive", body, speed, share * KitAutopilot.HARDEST_TURN / maxf(speed, 4.0)
		)


static func _ramp(vehicle: KitVehicle, ahead: float, pitch: float) -> Callable:
	var size := Vector3(vehicle.size.x * 10.0, 1.0, vehicle.size.z * 4.0)
	var place := Transform3D(Basis(Vector3.LEFT, pitch), Vector3(0.0, 0.0, ahead))
	return KitProps.block.bind(size, place.translated_local(Vector3.DOWN * 0.5))
