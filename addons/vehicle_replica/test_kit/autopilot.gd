extends RefCounted
## Drives a vehicle by its own controls, once a survey has found what each does.

const KitLever := preload("lever.gd")

## The direction of travel, in the body's axes.
var forward: Vector3
var throttle: KitLever
## At full throttle, in m/s².
var thrust: float
var steering: KitLever
## At full lock, in radians to the left for each metre.
var curvature: float
## Without one, it brakes with the throttle in reverse.
var brake: KitLever


func drive(body: RigidBody3D, speed: float, turn_rate: float) -> void:
	var present := body.linear_velocity.dot(body.global_basis * forward)
	var wanted := (speed - present) * 2.0
	var braking := brake != null and wanted * signf(present) < -1.0
	throttle.pull(body, 0.0 if braking else wanted / thrust)
	if brake:
		brake.pull(body, absf(wanted) / 7.0 if braking else 0.0)
	steering.pull(body, turn_rate / maxf(absf(present), 3.0) / curvature)


func _to_string() -> String:
	var labels: Array[String] = [throttle.label, steering.label]
	if brake:
		labels.append(brake.label)
	return "driven by " + ", ".join(labels)
