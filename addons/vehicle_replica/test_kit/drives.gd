extends RefCounted
## The staged drives of one car, which is the host's.

const KitDriver := preload("driver.gd")
const KitKeys := preload("keys.gd")
const KitProps := preload("props.gd")
const KitScenario := preload("scenario.gd")

const KINDS: Array[String] = [
	"straight",
	"circle",
	"slalom",
	"braking",
	"drift",
	"jump",
	"banked_turn",
	"rollover",
	"taps",
	"holds",
	"wheel",
	"no_ramp"
]
const BANK_RADIUS := 50.0
const BANK_SLOPE := 0.4
## At 25 m/s, this angle of the wheels turns a racer at about 1 g.
const ROAMING_LOCK := 0.045


static func scenario(kind: String, drive_seed: int = 0) -> KitScenario:
	match kind:
		"straight":
			return cruise(30.0)
		"circle":
			return cruise(15.0, 0.1)
		"slalom":
			return steered(20.0, func(time: float) -> float: return 0.05 * cos(time * 2.0))
		"braking":
			return _braking()
		"drift":
			return _drift()
		"jump":
			return _ramp(24.0, Vector3(12, 1, 24), 0.0, 0.2)
		"banked_turn":
			return _banked_turn()
		"rollover":
			return _ramp(20.0, Vector3(1.0, 1, 12), 1.1, 0.3)
	assert(kind in KitDriver.STYLES, "Use one of KINDS.")
	return roam(kind, drive_seed)


## A car that holds its speed, which is negative in reverse, and its steering angle.
static func cruise(speed: float, steering: float = 0.0) -> KitScenario:
	return steered(speed, func(_time: float) -> float: return steering)


## A car that holds its speed, with [param steering] giving the angle for each time.
static func steered(speed: float, steering: Callable) -> KitScenario:
	var drive := KitScenario.new()
	var car := drive.add_actor()
	car.start_velocity = Vector3.BACK * speed
	car.drive = func(body: VehicleBody3D, time: float) -> void:
		hold_speed(body, speed)
		body.steering = steering.call(time)
	return drive


## A racer at about 25 m/s, whose driver steers at random in one of [constant KitDriver.STYLES].
static func roam(style: String, drive_seed: int = 0) -> KitScenario:
	var drive := KitScenario.new()
	var car := drive.add_actor()
	car.build = KitProps.racer
	car.start_velocity = Vector3.BACK * 25.0
	car.drive = func(body: VehicleBody3D, time: float) -> void:
		var driver: KitDriver = KitDriver.of(body, style, drive_seed)
		body.steering = driver.roam() * ROAMING_LOCK
		KitKeys.pedal(body, 25.0 + 2.0 * sin(time))
	return drive


## A recorded drive, played by writing a row's velocities in each tick to a weightless, undamped
## body. A row is a position, a quaternion, a velocity and an angular velocity: 13 numbers.
static func recorded(
	rows: Array, size: Vector3 = KitProps.CAR_SIZE, mass: float = KitProps.CAR_MASS
) -> KitScenario:
	var drive := KitScenario.new()
	drive.has_ground = false
	drive.duration = (rows.size() - 1) / 60.0
	var first: Array = rows[0]
	var car := drive.add_actor()
	car.start.origin = Vector3(first[0], first[1], first[2])
	car.start.basis = Basis(Quaternion(first[3], first[4], first[5], first[6]).normalized())
	car.build = func() -> RigidBody3D:
		var body := KitProps.crate(size, mass)
		body.gravity_scale = 0.0
		body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
		body.angular_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
		return body
	car.drive = func(body: RigidBody3D, time: float) -> void:
		var row: Array = rows[mini(roundi(time * 60.0), rows.size() - 1)]
		body.linear_velocity = Vector3(row[7], row[8], row[9])
		body.angular_velocity = Vector3(row[10], row[11], row[12])
	return drive


static func hold_speed(body: VehicleBody3D, speed: float) -> void:
	var missing := speed - body.linear_velocity.dot(body.global_basis.z)
	body.engine_force = clampf(speed * 0.1 + missing, -3.5, 3.5) * body.mass / 2.0


static func _braking() -> KitScenario:
	var drive := cruise(30.0)
	drive.actors[0].drive = func(body: VehicleBody3D, time: float) -> void:
		var braking := time > 2.0 and time < 6.5
		body.brake = 45.0 if braking else 0.0
		hold_speed(body, 30.0)
		if braking:
			body.engine_force = 0.0
	return drive


## Slippery rear tyres, and a driver who swings the tail out to either side in turn.
static func _drift() -> KitScenario:
	var drive := cruise(22.0)
	drive.actors[0].build = func() -> VehicleBody3D:
		var body := KitProps.vehicle()
		for wheel: VehicleWheel3D in body.find_children("*", "VehicleWheel3D", false, false):
			wheel.wheel_friction_slip = 0.7 if wheel.use_as_traction else 1.0
		return body
	drive.actors[0].drive = func(body: VehicleBody3D, time: float) -> void:
		var along := body.linear_velocity * body.global_basis
		var slip := atan2(along.x, along.z)
		var wanted := 0.5 * sin(time * 1.2)
		hold_speed(body, 22.0)
		body.steering = clampf(
			slip + 0.3 * (slip - wanted) - 0.12 * body.angular_velocity.y, -1.0, 1.0
		)
	return drive


## A ramp that begins 3 s ahead, [param aside] from the car's line.
static func _ramp(speed: float, size: Vector3, aside: float, pitch: float) -> KitScenario:
	var drive := cruise(speed)
	drive.duration = 8.0
	var place := Transform3D(Basis(Vector3.LEFT, pitch), Vector3(aside, 0.0, speed * 3.0))
	drive.scenery.append(KitProps.block.bind(size, place.translated_local(Vector3.DOWN * 0.5)))
	return drive


static func _banked_turn() -> KitScenario:
	var drive := cruise(22.0)
	var car := drive.actors[0]
	drive.scenery.append(_bank)
	var lean := Basis(Vector3.BACK, atan(BANK_SLOPE))
	car.start = Transform3D(lean, Vector3(BANK_RADIUS, 15.0 * BANK_SLOPE, 0.0)) * car.start
	car.drive = func(body: VehicleBody3D, _time: float) -> void:
		var ahead := body.global_position + body.global_basis.z * 12.0
		hold_speed(body, 22.0)
		body.steering = clampf((BANK_RADIUS - Vector2(ahead.x, ahead.z).length()) * 0.03, -0.3, 0.3)
	return drive


## A ring that rises outwards, 30 m wide.
static func _bank() -> StaticBody3D:
	var inner := Vector3(BANK_RADIUS - 15.0, 0.0, 0.0)
	var outer := Vector3(BANK_RADIUS + 15.0, 30.0 * BANK_SLOPE, 0.0)
	var faces := PackedVector3Array()
	for segment in 180:
		var from := Basis(Vector3.UP, TAU * segment / 180.0)
		var to := Basis(Vector3.UP, TAU * (segment + 1) / 180.0)
		faces.append_array(
			[from * inner, to * inner, to * outer, from * inner, to * outer, from * outer]
		)
	return KitProps.surface(faces)
