extends RefCounted
## A driver's arrow key: left, right or none, each held for a seeded while.

var _random = RandomNumberGenerator.new()
var _holds
var _until = 0.0
var _key = 0.0


## `holds` are the least and the most seconds for a key.
func _init(taps_seed, holds = Vector2(0.3, 1.2)):
	_random.seed = taps_seed
	_holds = holds


func at(time):
	if time >= _until:
		_until = time + _random.randf_range(_holds.x, _holds.y)
		_key = wrapf(_key + _random.randi_range(1, 2), -1.0, 2.0)
	return _key
