class_name VehicleReplicaTest
# With a relative path, Godot finds no base class for its help.
extends "res://addons/vehicle_replica/test_kit/checks.gd"
## The base of a scene test. It runs a game's own vehicle on several simulated peers.
##
## [codeblock]
## extends VehicleReplicaTest
##
## func test_the_car_is_followed() -> void:
##     var figures := await drive(preload("res://car.tscn"), "slalom")
##     check_less(figures.gap, 0.1, "gap")
## [/codeblock]
## Each [code]test_[/code] function runs in a process of its own, in simulated time.

const KitExam := preload("exam.gd")

## From a client to the host and back, from 0 to 1000.
var round_trip_ms := 100.0
## The share by which each one-way delay varies up and down.
var jitter := 0.1
## The share of packets that are lost.
var loss := 0.02
## Every client's way to the internet, on top of those: one of [SimulatedLink]'s
## [code]LINE_[/code] constants.
var line := SimulatedLink.LINE_WIRED
## The host and its clients, from 2 to 16. Those with no vehicle watch.
var peer_count := 2
## Varies the speeds, the angles and the packets that are lost. The same seed gives the same run.
var run_seed := 1
## Replaces the profile that the scene has.
var vehicle_profile: ReplicaProfile
## An object with [code]drive(body, speed, turn_rate)[/code], in place of the autopilot.
var vehicle_driver: Object

var _exam: KitExam


## Has a client drive the vehicle in [param scene] for 6 s. [param kind] is "slalom",
## "stop_and_go", "swerves" or "jump", or random steering: "taps", "holds", "wheel" or "no_ramp".
func drive(scene: PackedScene, kind: String = "slalom") -> VehicleReplicaFigures:
	return await _examiner().drive(scene, kind)


## The same from rest and for [param duration] seconds, with [param control] called on the driver's
## peer in each tick, as [code]func(body: PhysicsBody3D, time: float)[/code].
func drive_by(scene: PackedScene, duration: float, control: Callable) -> VehicleReplicaFigures:
	return await _examiner().drive_by(scene, duration, control)


## Crashes two of the vehicle in [param scene], driven by the host and a client, and plays the same
## crash offline. [param kind] is "head_on", "t_bone", "rear_end" or another that the manual lists.
func crash(scene: PackedScene, kind: String = "t_bone") -> VehicleReplicaFigures:
	return await _examiner().crash(scene, kind)


## Has one client's vehicle attack another's on a straight, while a third client watches, and plays
## the same duel offline. The rival leans on the "door", nudges the rear "quarter" or bumps the
## "tail". [member run_seed] decides how hard.
func duel(scene: PackedScene, kind: String = "door") -> VehicleReplicaFigures:
	return await _examiner().duel(scene, kind)


## Races [param cars] of the vehicle in [param scene], from 2 to 16 and each on a peer of its own,
## door to door round an oval for 30 s, and plays the same race offline.
func race(scene: PackedScene, cars: int = 6) -> VehicleReplicaFigures:
	return await _examiner().race(scene, cars)


func _examiner() -> KitExam:
	if not _exam:
		_exam = KitExam.new()
		_exam.refused.connect(func(problem: String) -> void: check(false, problem))
		add_child(_exam)
	_exam.take_settings(self)
	return _exam
