extends "pack_figures.gd"
## The figures of one duel, networked or offline.

const KitEncounter := preload("encounter.gd")

## A vehicle is thrown if it points this far off the road, in radians.
const THROWN := 0.6

## How many of the two real vehicles were thrown.
var thrown := 0
## Whether they have touched.
var has_met := false


func _init(run: KitRun) -> void:
	super(run, KitEncounter.SETTLING)
	for actor in 2:
		var track := run.track(actor)
		var is_straight := func(pose: Transform3D) -> bool: return pose.basis.z.z > cos(THROWN)
		thrown += int(not track.poses.all(is_straight))
		has_met = has_met or (1 - actor) in track.touches
