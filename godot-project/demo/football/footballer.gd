extends "../driving/keyboard_driver.gd"
## Drives one car of a football match: by the keys once its player presses one, and until then as a
## bot that gets behind the ball and drives it at the goal.

## The user has taken the car from the bot.
signal taken_over

const FootballRules := preload("football_rules.gd")
const Pitch := preload("pitch.gd")

## In metres a second.
const ATTACKING_SPEED := 16.0
const CORNERING_SPEED := 7.0
## In metres: the longest run-up to the ball, and how wide of the ball it passes on the way there.
const RUN_UP := 9.0
const BERTH := 4.0
## The radius of its tightest turn, in metres.
const TURNING_RADIUS := 5.5
## In seconds.
const STUCK_AFTER := 0.7
const REVERSING_TIME := 1.1
const LONGEST_LEAD := 0.8

## Whether the user may take the car over while this peer has its seat.
var takes_keys := false

var _rules: FootballRules
var _index: int
var _is_bot := true
var _ball: RigidBody3D
var _random := RandomNumberGenerator.new()
## The share of its speed at which it plays. It varies, so that no two kick-offs are alike.
var _pace := 1.0
var _stuck_for := 0.0
var _reversing_for := 0.0


func _init(football: FootballRules, index: int) -> void:
	super(football.body(index), football.cars[index])
	_rules = football
	_index = index
	_ball = football.ball
	_random.seed = index
	_replica.teleported.connect(_on_teleported)


func _unhandled_key_input(event: InputEvent) -> void:
	if _is_users_car():
		super(event)


func reset() -> void:
	_stranded_for = 0.0
	_rules.ask_for_reset(_index)


## The host's bot drives a car that has no player.
func _is_in_charge() -> bool:
	return super() or _is_empty_here()


func _is_users_car() -> bool:
	return takes_keys and _replica.is_driven_here()


func _decide(delta: float) -> void:
	if _is_users_car():
		super(delta)
		if _is_bot and (throttle != 0.0 or turn != 0.0 or braking):
			_is_bot = false
			taken_over.emit()
	else:
		_is_bot = true
	if not _rules.has_started():
		throttle = 0.0
		braking = true
	elif _is_bot:
		braking = false
		_play(delta)


func _play(delta: float) -> void:
	var target := car.to_local(_target())
	var bearing := atan2(target.x, target.z)
	var speed := ATTACKING_SPEED * _pace if absf(bearing) < 0.5 else CORNERING_SPEED
	turn = clampf(bearing * 3.0, -1.0, 1.0)
	throttle = clampf(speed - forward_speed(), -1.0, 1.0)
	_reversing_for -= delta
	var is_slow := absf(forward_speed()) < 1.0 and _reversing_for <= 0.0
	_stuck_for = _stuck_for + delta if is_slow else 0.0
	# It would circle for ever round a target inside its tightest turn.
	var is_too_tight := Vector2(absf(target.x) - TURNING_RADIUS, target.z).length() < TURNING_RADIUS
	if _stuck_for > STUCK_AFTER or (is_too_tight and absf(bearing) > 1.0):
		_reversing_for = REVERSING_TIME
	if _reversing_for > 0.0:
		turn = -signf(bearing)
		throttle = -1.0


func _is_stranded() -> bool:
	return _is_overturned() or not Pitch.contains(car.global_position)


## Where to drive now. It knows only the ball that its own peer shows.
func _target() -> Vector3:
	var distance := car.global_position.distance_to(_ball.global_position)
	var oncoming := _ball.linear_velocity.dot(
		_ball.global_position.direction_to(car.global_position)
	)
	var lead := minf(distance / (ATTACKING_SPEED + maxf(oncoming, 0.0)), LONGEST_LEAD)
	var ball := _on_pitch(_ball.global_position + _ball.linear_velocity * lead, Pitch.BALL_RADIUS)
	var shot := ball.direction_to(Pitch.goal_of(1 - _index) * 1.1)
	var approach := (ball - car.global_position).slide(Vector3.UP).normalized()
	var aside := shot.cross(Vector3.UP)
	if approach.dot(shot) < 0.0:
		# From here it would hit the ball towards its own goal.
		return _on_pitch(ball - shot * RUN_UP - aside * signf(approach.dot(aside)) * BERTH, 3.0)
	return _on_pitch(ball - shot * minf(distance * 0.45, RUN_UP), Pitch.BALL_RADIUS)


func _on_pitch(point: Vector3, margin: float) -> Vector3:
	var limit := Vector3(Pitch.HALF_WIDTH - margin, 0.0, Pitch.HALF_LENGTH - margin)
	return point.clamp(-limit, limit)


func _on_teleported() -> void:
	_pace = _random.randf_range(0.65, 1.0)
	_reversing_for = 0.0
	_stuck_for = 0.0
