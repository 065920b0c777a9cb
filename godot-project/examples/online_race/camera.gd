extends Camera3D
## Follows this player's car. A spectator changes cars with the left and right keys.

const Race := preload("race.gd")

const OFFSET := Vector3(0.0, 3.5, -9.0)

@export var race: Race

var _watched := 0
var _heading := 0.0


func _ready() -> void:
	# Cars near the camera are sent at the full rate, also to a peer that has no car.
	race.network.viewpoint = self


func _physics_process(delta: float) -> void:
	if not race.track:
		return
	var car := race.cars[race.own_index() if race.own_index() >= 0 else _watched % race.cars.size()]
	_heading = lerp_angle(_heading, atan2(car.global_basis.z.x, car.global_basis.z.z), 4.0 * delta)
	var eye := car.global_position + OFFSET.rotated(Vector3.UP, _heading)
	look_at_from_position(eye, car.global_position + Vector3.UP * 1.5)


func _unhandled_input(event: InputEvent) -> void:
	var step := int(event.is_action_pressed(&"ui_right")) - int(event.is_action_pressed(&"ui_left"))
	_watched = posmod(_watched + step, maxi(race.cars.size(), 1))
