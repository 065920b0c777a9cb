extends SceneTree
## Runs the fleet in the JSON that is its argument, and times as many ticks as each line of its
## input says. Between them it waits, so that several such processes can take turns on a quiet core.
## An empty line ends it. Each answer is a line of JSON after [constant MARK].

const Fleet := preload("fleet.gd")
const Peer := preload("res://addons/vehicle_replica/test_kit/peer.gd")

const MARK := "[stopwatch] "
## The gap is measured for the cars within this many metres of a driver.
const NEAR := 50.0

var _fleet: Fleet
var _gap_sum := 0.0
var _gap_count := 0
## When each peer last ticked.
var _ticks: Dictionary[int, float] = {}


func _initialize() -> void:
	await process_frame
	var setup: Dictionary = JSON.parse_string(OS.get_cmdline_user_args()[0])
	_fleet = Fleet.new(setup.method, int(setup.cars), int(setup.drivers), setup.formation)
	root.add_child(_fleet)
	await _fleet.start()
	if setup.drivers > 0:
		_fleet.stage.ticked.connect(_note_gaps)
	var began := _fleet.stage.time
	var before := _totals()
	var answer := 0.0
	while true:
		print(MARK, JSON.stringify(answer))
		var ticks := OS.read_string_from_stdin(16).to_int()
		if ticks == 0:
			break
		answer = await _fleet.time_ticks(ticks)
	var added := _totals() - before
	var summary := {
		"delivered": added.y / maxf(added.x, 1.0),
		"bytes": added.z / (_fleet.stage.time - began) / maxf(setup.drivers, 1.0),
		"gap": _gap_sum / maxi(_gap_count, 1),
		"asleep": _fleet.sleeping_share(),
	}
	print(MARK, JSON.stringify(summary))
	quit()


## The snapshots that the host has sent, those that client 2 has used, and the host's bytes.
func _totals() -> Vector3:
	return Vector3(_fleet.snapshots(1), _fleet.snapshots(2), _fleet.stage.link.get_bytes_sent(1))


func _note_gaps(peer: Peer) -> void:
	_ticks[peer.id] = _fleet.stage.time
	if peer.id == 1 or _ticks.size() < _fleet.cars.size():
		return
	var own: Node3D = _fleet.cars[peer.id][_fleet.authorities.find(peer.id)]
	for index in _fleet.authorities.size():
		var authority := _fleet.authorities[index]
		var real: RigidBody3D = _fleet.cars[authority][index]
		if authority != peer.id and real.position.distance_to(own.position) < NEAR:
			# The authority ticked up to a tick ago.
			var since := _fleet.stage.time - _ticks[authority]
			var shown: Node3D = _fleet.cars[peer.id][index]
			_gap_sum += shown.position.distance_to(real.position + real.linear_velocity * since)
			_gap_count += 1
