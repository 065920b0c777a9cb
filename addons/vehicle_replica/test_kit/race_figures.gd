extends "pack_figures.gd"
## The figures of one pack race, networked or offline.

const KitRaces := preload("races.gd")
const KitTrack := preload("track.gd")

## A car has spun if it points this far off the track's line, in radians, or leans this far over.
const SPUN := 0.8
const TIPPED := PI / 3.0
## Every how many ticks a car is looked at.
const STRIDE := 4

## Which of the real cars have spun, and how many.
var spun: Array[int] = []
var spins: int:
	get:
		return spun.size()
## The mean distance that a real car has come along the track, in metres.
var distance := 0.0

var _race: KitRaces


func _init(run: KitRun) -> void:
	super(run, KitRaces.COUNTDOWN)
	_race = run.scenario
	for actor in _race.actors.size():
		if _judge(run.track(actor)):
			spun.append(actor)


## Why this was no race to judge by: most cars spun, or the pack hardly moved. Empty if it was one.
func failure() -> String:
	var cars := _race.actors.size()
	if spins * 2 > cars:
		return "%d of %d spin or tip over" % [spins, cars]
	var expected := _race.circuit.speed_at(0.0) * _race.pace * (_race.duration - KitRaces.COUNTDOWN)
	if distance < expected / 3.0:
		return "they cover only %.0f of %.0f m" % [maxf(distance, 0.0), expected]
	return ""


func _to_string() -> String:
	var line := "gap %.3f / %.2f / %.2f m, %d spun, %d teleports, touching %.0f%%, clock %.1f ms"
	var share := touching * 100.0
	return line % [gap(), high_gap(), worst_gap(), spins, teleports, share, clock_error * 1000.0]


## Adds to the distance, and returns whether that car has spun.
func _judge(track: KitTrack) -> bool:
	var circuit := _race.circuit
	var has_spun := false
	var last := circuit.place(track.poses[0].origin).x
	for index in range(0, track.poses.size(), STRIDE):
		var pose := track.poses[index]
		if not pose.is_finite():
			has_spun = true
			break
		var along := circuit.place(pose.origin).x
		var line := circuit.pose(along, 0.0).basis
		var off_line := line.z.angle_to(pose.basis.z.slide(line.y))
		has_spun = has_spun or off_line > SPUN or pose.basis.y.angle_to(Vector3.UP) > TIPPED
		var half := circuit.length / 2.0
		distance += wrapf(along - last, -half, half) / _race.actors.size()
		last = along
	return has_spun
