extends ReplicaGhost
## Saves this player's best lap of each track, and drives it again beside each lap that they begin.

const Race := preload("race.gd")

@export var race: Race
## Nothing is saved if this is empty.
@export var folder := "user://best_laps"

## The lap that this player is on, from 0.
var _lap := -1


func _ready() -> void:
	race.loaded.connect(_on_loaded)
	race.changed.connect(_on_changed)


func _process(_delta: float) -> void:
	visible = visible and race.track != null and time < recording.get_end_time()


func _on_loaded() -> void:
	_lap = -1
	var saved := VehicleRecording.open(_path()) if FileAccess.file_exists(_path()) else null
	recording = saved if saved and not saved.get_problem() else null
	hide()


func _on_changed() -> void:
	if not race.track or race.own_index() < 0:
		return
	var racer := race.state.racers[race.own_index()]
	if racer.times.is_empty() or racer.laps_done() == _lap:
		return
	_lap = racer.laps_done()
	if _lap > 0:
		_keep_if_best(racer.lap_start(_lap - 1), racer.lap_start(_lap))
	if recording and not race.state.has_finished(racer):
		# The host's word on a crossing takes a moment, so the lap is under way.
		var into_lap := race.time() - racer.lap_start(_lap)
		time = minf(recording.get_start_time() + into_lap, recording.get_end_time())
		show()


func _keep_if_best(from: float, to: float) -> void:
	var start := race.state.start_time
	var is_own_lap := race.cars[race.own_index()].driven_since < from
	var best := recording.get_end_time() - recording.get_start_time() if recording else INF
	if is_own_lap and to - from < best:
		var all := race.network.get_recording()
		var lap := all.crop(start + from, start + to, all.get_vehicles()[0])
		if not lap.get_problem():
			recording = lap
			if folder:
				lap.save(_path())


func _path() -> String:
	return folder.path_join(race.track.scene_file_path.get_file().get_basename() + ".vrec")
