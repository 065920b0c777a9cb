extends "../driving/bot_driver.gd"
## Chases another player through the streets.

const Streets := preload("streets.gd")

## It makes straight for what is this near, in metres, and takes a corner as reached from this far.
const POUNCE := 25.0
const REACHED := 11.0

var _map := Streets.map()
var _corner := -1


func _choose_phase() -> void:
	if _corner == -1 or car.global_position.distance_to(_map.get_point_position(_corner)) > 80.0:
		_corner = _map.get_closest_point(car.global_position)
	if car.global_position.distance_to(_map.get_point_position(_corner)) < REACHED:
		var way := _map.get_id_path(_corner, _map.get_closest_point(_target.global_position))
		_corner = way[1] if way.size() > 1 else _map.get_point_connections(_corner)[0]


func _interception() -> Vector3:
	var distance := car.global_position.distance_to(_target.global_position)
	if _target.visible and distance < POUNCE and distance > RAMMING_DISTANCE:
		return _target.global_position + _target.linear_velocity * 0.3
	return _map.get_point_position(_corner)


func _cruising_speed() -> float:
	var to_corner := car.global_position.distance_to(_map.get_point_position(_corner))
	return clampf(to_corner * 0.6, CORNERING_SPEED, CRUISING_SPEED + 5.0)
