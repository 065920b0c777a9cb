extends RefCounted
## Drives a standard racer, or a game's own vehicle, after a point ahead on its line.

const KitDriver := preload("driver.gd")
const KitKeys := preload("keys.gd")
const KitPosture := preload("posture.gd")
const KitVehicle := preload("vehicle.gd")

## A driver looks this many metres ahead in a standard car, and this many seconds of travel more.
const LOOK := 8.0
const LOOK_TIME := 0.35

var _vehicle: KitVehicle
var _seed: int
var _style: String


## [param vehicle] is null for a standard racer. Without a [param style], the seed picks one.
func _init(vehicle: KitVehicle, driver_seed: int, style: String = "") -> void:
	_vehicle = vehicle
	_seed = driver_seed
	_style = style if style else KitDriver.STYLES[driver_seed % KitDriver.STYLES.size()]


## Where the box of [param body] is.
func pose_of(body: PhysicsBody3D) -> Transform3D:
	return KitPosture.of(body) * _vehicle.frame if _vehicle else body.global_transform


## How far ahead its driver looks, in metres.
func reach(body: PhysicsBody3D) -> float:
	var scale := _vehicle.scale().z if _vehicle else 1.0
	return LOOK * scale + KitPosture.velocity_of(body).length() * LOOK_TIME


## Works the controls for one tick, to head for [param goal] at [param speed].
func head_for(body: PhysicsBody3D, goal: Vector3, speed: float) -> void:
	var bearing := KitKeys.bearing(pose_of(body), goal)
	if _vehicle:
		# The turn rate of the arc that passes through the goal.
		var turn_rate := 2.0 * KitPosture.velocity_of(body).length() * sin(bearing) / reach(body)
		_vehicle.driver.call("drive", body, speed, turn_rate)
	else:
		var car := body as VehicleBody3D
		var driver: KitDriver = KitDriver.of(car, _style, _seed)
		car.steering = driver.follow(bearing) * KitKeys.full_lock(car)
		KitKeys.pedal(car, speed)
