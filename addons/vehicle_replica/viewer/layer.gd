@tool
extends RefCounted
## One peer's view of the game: a recording, or a rerun of one.

const ViewerTrack := preload("track.gd")

var recording: VehicleRecording
var path: String
## The name of the profile that it was run again with. Empty for the recording itself.
var profile_name: String
var title: String
var colour: Color
var shown := true
var tracks: Dictionary[String, ViewerTrack] = {}
## For a rerun, only those that the recording does not have.
var events: Array[Dictionary] = []


func _init(opened: VehicleRecording, file: String, rerun_with: String = "") -> void:
	recording = opened
	path = file
	profile_name = rerun_with
	events = recording.get_events()
	for vehicle in recording.get_vehicles():
		var track := ViewerTrack.new(recording, vehicle)
		# A rerun leaves the peer's own vehicles as they were.
		if not track.times.is_empty() and (not is_rerun() or track.is_ever_replica()):
			tracks[vehicle] = track


## A new layer: the same snapshots, followed with [param profile].
func rerun(profile: ReplicaProfile, named: String) -> RefCounted:
	var again := new(recording.rerun(profile), path, named)
	var known: Dictionary[Dictionary, bool] = {}
	for event in events:
		known[event] = true
	again.events = again.events.filter(func(event: Dictionary) -> bool: return event not in known)
	return again


func is_rerun() -> bool:
	return not profile_name.is_empty()


func overlaps(other: VehicleRecording) -> bool:
	return (
		recording.get_start_time() <= other.get_end_time()
		and other.get_start_time() <= recording.get_end_time()
	)


## The time of the peer's nearest tick in [param direction], 1 or -1. Infinite if there is none.
func next_time(time: float, direction: int) -> float:
	var nearest := INF
	for track: ViewerTrack in tracks.values():
		nearest = minf(nearest, track.next_time(time, direction) * direction)
	return nearest * direction


func csv_name() -> String:
	var suffix := "_" + profile_name.validate_filename() if is_rerun() else ""
	return path.get_file().get_basename() + suffix + ".csv"
