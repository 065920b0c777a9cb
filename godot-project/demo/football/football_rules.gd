extends Node3D
## The ball, the goals and the score. A side has the same index as its car.
##
## Each peer has one at the same path. The host's decides, and tells the others how things stand,
## however late they join.

const Pitch := preload("pitch.gd")
const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")

## From lining up to the kick-off, in seconds.
const COUNTDOWN := 3.5
const BALL_MASS := 30.0
const CENTRE_SPOT := Transform3D(Basis.IDENTITY, Vector3.UP * Pitch.BALL_RADIUS)
const GOALS_TO_WIN := 3
## From a goal to the line-up for the next kick-off, in seconds.
const CELEBRATION := 3.0
## A ball that stays within this many metres for this many seconds is dropped on the centre spot.
const DEAD_BALL_REACH := 3.0
const DEAD_BALL_TIME := 12.0

var network: VehicleNetwork
var cars: Array[VehicleReplica]
## The world time from which the cars may drive. A time, unlike a signal to go, is the same moment
## on every peer.
var start_time := INF
var ball := Props.ball(Pitch.BALL_RADIUS, BALL_MASS)
var ball_replica := VehicleReplica.new()
var score := PackedInt32Array([0, 0])
## The world time of the goal that is being celebrated, and the side for which it counts.
var goal_time := INF
var goal_side := -1
## The car that last hit the ball before that goal, or -1.
var scorer := -1

## The world time of that hit.
var _touched_at := -INF
var _resting_place := Vector3.ZERO
var _resting_for := 0.0


func _init(peers_network: VehicleNetwork, peers_cars: Array[VehicleReplica]) -> void:
	name = "Rules"
	network = peers_network
	cars = peers_cars
	ball.name = "Ball"
	ball.transform = CENTRE_SPOT
	ball_replica.name = "Replica"
	ball_replica.authority_mode = VehicleReplica.TOUCH
	ball.add_child(ball_replica)
	add_child(ball)
	for side in 2:
		var gate := ReplicaGate.new()
		gate.name = "Goal%d" % side
		gate.size = Vector2(Pitch.GOAL.x, Pitch.GOAL.y)
		# It faces into the other side's goal, and the whole ball must be over the line.
		var middle := Vector3(0.0, Pitch.GOAL.y / 2.0, Pitch.HALF_LENGTH + Pitch.BALL_RADIUS)
		gate.transform = Pitch.turn_for(side).translated_local(middle)
		gate.crossed.connect(_on_crossed.bind(side))
		add_child(gate)
	network.crash_confirmed.connect(_on_crash_confirmed)


func _ready() -> void:
	set_physics_process(multiplayer.is_server())
	if multiplayer.is_server():
		multiplayer.peer_connected.connect(_publish)
		_line_up()


func _physics_process(delta: float) -> void:
	if now() > goal_time + CELEBRATION:
		_line_up()
	elif has_started() and is_inf(goal_time):
		_watch_ball(delta)


func now() -> float:
	return network.get_world_time()


func has_started() -> bool:
	return now() >= start_time


func body(index: int) -> VehicleBody3D:
	return cars[index].get_parent()


## Has the host put a car back on its wheels. For the peer that drives it.
func ask_for_reset(index: int) -> void:
	_reset.rpc_id(1, index)


## The side that has won the match, or -1.
func winner() -> int:
	return score.find(GOALS_TO_WIN)


func _line_up() -> void:
	if winner() >= 0:
		score.fill(0)
	goal_time = INF
	scorer = -1
	_resting_for = 0.0
	ball_replica.teleport(CENTRE_SPOT)
	# The side that has let a goal in kicks off.
	var taker := 1 if goal_side == 0 else 0
	for side in cars.size():
		cars[side].teleport(Pitch.kick_off_place(side, taker))
	start_time = now() + COUNTDOWN
	_publish()


func _watch_ball(delta: float) -> void:
	_resting_for += delta
	if ball.position.distance_to(_resting_place) > DEAD_BALL_REACH:
		_resting_place = ball.position
		_resting_for = 0.0
	if _resting_for > DEAD_BALL_TIME or not Pitch.contains(ball.position):
		_resting_for = 0.0
		ball_replica.teleport(CENTRE_SPOT.translated(Vector3.UP * 4.0))


func _on_crossed(replica: VehicleReplica, time: float, forwards: bool, side: int) -> void:
	var is_in_play := time >= start_time and is_inf(goal_time)
	if multiplayer.is_server() and replica == ball_replica and forwards and is_in_play:
		score[side] += 1
		goal_time = time
		goal_side = side
		_publish()


## A hit is confirmed a little late, so the scorer may become known just after the goal.
func _on_crash_confirmed(
	first: VehicleReplica, second: VehicleReplica, time: float, _at: Vector3, _speed: float
) -> void:
	if not multiplayer.is_server() or ball_replica not in [first, second]:
		return
	if time > maxf(start_time, _touched_at) and time < goal_time:
		_touched_at = time
		scorer = cars.find(second if first == ball_replica else first)
		if is_finite(goal_time):
			_publish()


## Tells [param peer], or else everyone, how things stand. For the host.
func _publish(peer: int = 0) -> void:
	_receive.rpc_id(peer, start_time, score, goal_time, goal_side, scorer)


@rpc
func _receive(start: float, goals: PackedInt32Array, time: float, side: int, car: int) -> void:
	start_time = start
	score = goals
	goal_time = time
	goal_side = side
	scorer = car


@rpc("any_peer", "call_local")
func _reset(index: int) -> void:
	if not multiplayer.is_server() or index < 0 or index >= cars.size() or not has_started():
		return
	if multiplayer.get_remote_sender_id() in [1, cars[index].get_driver()]:
		# It drops from above whatever may stand there.
		cars[index].teleport(Pitch.kick_off_place(index, 1 - index).translated(Vector3.UP * 1.2))
