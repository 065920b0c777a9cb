extends "process.gd"
## Runs the online_race example as its command line says. The job's [code]loading[/code] is the
## seconds for which this process stands still when a track is to be loaded.

const Race := preload("res://examples/online_race/race.gd")
const MAIN := preload("res://examples/online_race/main.tscn")

var _race: Race
var _has_loaded := false


## Stands still for so many [param seconds], as soon as it has answered.
func freeze(seconds: float) -> void:
	OS.delay_msec.call_deferred(roundi(seconds * 1000.0))


## Each racer's time at each checkpoint.
func get_times() -> Array:
	return _race.state.racers.map(func(racer: Race.State.Racer) -> Array: return Array(racer.times))


func _begin() -> void:
	var main := MAIN.instantiate()
	main.get_node("Ghost").set(&"folder", "")
	_race = main.get_node("Race")
	_race.grid_size = 3
	_race.changed.connect(_on_changed)
	root.add_child(main)
	physics_frame.connect(_on_tick)


func _on_changed() -> void:
	if _race.state.phase == Race.State.Phase.LOADING and not _has_loaded:
		_has_loaded = true
		OS.delay_msec(roundi(job.get("loading", 0.0) * 1000.0))
	# Neither is ready before both are there.
	if _race.state.players.size() == 2:
		_race.get_ready()


func _on_tick() -> void:
	for car in _race.cars:
		car.autopilot = true
		if car.replica.is_driven_here() and _race.time() > -3.5 and _race.time() < -2.0:
			say_once("sees the countdown from its seat")
	if _race.track and _race.time() > 8.0:
		say_once("is under way")
