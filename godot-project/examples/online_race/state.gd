extends RefCounted
## How the game stands. The host's referee changes it, and every other peer has a copy.

enum Phase { LOBBY, LOADING, RACING, RESULTS }

const Racer := preload("racer.gd")

var phase := Phase.LOBBY
## The world time at which this phase ends at the latest.
var deadline := INF
## Counts the races, from 1.
var number := 0
## Which of the race's tracks it is on, or will be.
var track := 0
var laps := 0
## The world time of the start. A time, unlike a signal to go, is the same moment on every peer.
var start_time := INF
## Everyone's name by their peer id, whether they race or watch.
var players: Dictionary[int, String] = {}
## The peers that want to be in the next race.
var ready: Array[int] = []
## One for each car, from the back of the grid, where the players start.
var racers: Array[Racer] = []


func pack() -> Array:
	var entries := racers.map(func(it: Racer) -> Array: return [it.name, it.peer, it.times])
	return [phase, deadline, number, track, laps, start_time, players, ready, entries]


func unpack(values: Array) -> void:
	phase = values[0]
	deadline = values[1]
	number = values[2]
	track = values[3]
	laps = values[4]
	start_time = values[5]
	players.assign(values[6])
	ready.assign(values[7])
	racers.clear()
	for entry: Array in values[8]:
		racers.append(Racer.new(entry[0], entry[1], entry[2]))


func has_finished(racer: Racer) -> bool:
	return racer.laps_done() >= laps
