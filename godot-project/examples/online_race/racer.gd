extends RefCounted
## One car's part in a race.

const Track := preload("track.gd")

var name: String
## The peer id of its player, or 0 for a bot.
var peer: int
## The seconds from the start to each checkpoint that it has passed, lap after lap. The first is the
## finish line, just ahead of the grid.
var times: PackedFloat32Array

## On the host: the secret by which its player is known again, and each crossing's time and
## checkpoint.
var key := ""
var _crossings: Array[Vector2] = []


func _init(called: String, peer_id: int, times_so_far: PackedFloat32Array = []) -> void:
	name = called
	peer = peer_id
	times = times_so_far


## Only the next checkpoint counts, so a short cut gains nothing. After an outage the host may hear
## of an earlier crossing late, so this counts them all anew.
func add_crossing(checkpoint: int, time: float) -> void:
	_crossings.append(Vector2(time, checkpoint))
	_crossings.sort()
	times = []
	for crossing in _crossings:
		if crossing.y == next_checkpoint():
			times.append(crossing.x)


func next_checkpoint() -> int:
	return times.size() % Track.CHECKPOINTS


func laps_done() -> int:
	return floori(maxi(times.size() - 1, 0) / float(Track.CHECKPOINTS))


## The seconds from the start to its beginning of [param lap], which counts from 0.
func lap_start(lap: int) -> float:
	return times[lap * Track.CHECKPOINTS]


func best_lap() -> float:
	var best := INF
	for lap in laps_done():
		best = minf(best, lap_start(lap + 1) - lap_start(lap))
	return best
