extends "activity.gd"
## Plays one of the test kit's crashes over and over, and compares it with the same crash offline.

## A replay has reached the moment of measuring. The error is in metres.
signal measured(outcome_error: float)

enum Phase { JOINING, PLAYING, HOLDING }

const CrashFigures := preload("res://addons/vehicle_replica/test_kit/crash_figures.gd")
const Crashes := preload("res://addons/vehicle_replica/test_kit/crashes.gd")
const Footprint := preload("res://addons/vehicle_replica/test_kit/footprint.gd")
const Ghost := preload("../looks/ghost.gd")
const Landscape := preload("../looks/landscape.gd")
const LocalGame := preload("local_game.gd")
const Run := preload("res://addons/vehicle_replica/test_kit/run.gd")

const TITLES: Dictionary[String, String] = {
	"head_on": "Head-on",
	"offset_head_on": "Offset head-on",
	"t_bone": "T-bone",
	"rear_end": "Rear-end",
	"side_swipe": "Side-swipe",
	"parked": "Into parked car",
	"pile_up": "Pile-up",
	"wall": "Into a wall",
}
const RUNNING := "The green outlines show the same crash offline, with no network."
const RESULT := "Outcome error: %.2f m from the offline crash (green outlines), 1 s after impact."
const HOLD_SECONDS := 2.5
const JUNCTION_RADIUS := 15.0
## How far the cameras look across their vehicles' paths, in radians.
const CAMERA_ANGLE := 0.65

var game: LocalGame

var _kind: String
var _reference: Run
var _phase := Phase.JOINING
var _held_for := 0.0


func _init(kind: String) -> void:
	_kind = kind


func _ready() -> void:
	# With no peers to wait for, the reference stays ahead of the first replay.
	_reference = Run.new(Crashes.scenario(_kind))
	add_child(_reference)
	_reference.start()
	# It must read the tracks after the stages have added to them.
	process_physics_priority = 1
	_replay()


func _physics_process(delta: float) -> void:
	if _reference.elapsed() > _reference.scenario.duration:
		_reference.recording = false
	if _phase == Phase.PLAYING:
		# Each peer has a world time of its own, and the last one must have got there.
		var time: float = game.run.peer_ids().map(game.run.elapsed_on).min()
		if time >= CrashFigures.impact_time(_reference) + CrashFigures.OUTCOME_AFTER:
			_measure()
	elif _phase == Phase.HOLDING:
		_held_for += delta
		if _held_for >= HOLD_SECONDS:
			_replay()


static func title_of(kind: String) -> String:
	return TITLES.get(kind, kind.left(1).to_upper() + kind.substr(1).replace("_", " "))


## The last replay stays on show while the next one's peers join.
func _replay() -> void:
	_phase = Phase.JOINING
	var next := LocalGame.new(Crashes.scenario(_kind), settings)
	add_child(next)
	await _complete(next.start.bind(Landscape.new.bind(JUNCTION_RADIUS, _roads())))
	if game:
		game.queue_free()
	game = next
	_phase = Phase.PLAYING
	_add_ghosts()
	status_changed.emit(RUNNING)
	screens_changed.emit(game.screens)


func _measure() -> void:
	_phase = Phase.HOLDING
	_held_for = 0.0
	game.hold()
	var error := CrashFigures.outcome_error(game.run, _reference)
	status_changed.emit(RESULT % error)
	measured.emit(error)


func _add_ghosts() -> void:
	var actors := game.run.scenario.actors
	for peer: Run.KitPeer in game.run.stage.peers.values():
		for actor in actors.size():
			var ghost := Ghost.new(
				actors[actor].size, _reference.track(actor), game.run.elapsed_on.bind(peer.id)
			)
			peer.add_child(ghost)
			if peer.id == game.run.driver_of(actor):
				var heading := actors[actor].start.basis.get_euler().y
				game.screens[actor].companion = ghost
				game.screens[actor].camera_heading = heading + CAMERA_ANGLE


## A road along the path of each vehicle that moves, unless it has one already.
func _roads() -> Array[Vector2]:
	var roads: Array[Vector2] = []
	for actor in _reference.scenario.actors:
		var along := Footprint.flat(actor.start_velocity).normalized()
		var is_parallel := func(road: Vector2) -> bool: return absf(road.cross(along)) < 0.05
		if along != Vector2.ZERO and not roads.any(is_parallel):
			roads.append(along)
	return roads
