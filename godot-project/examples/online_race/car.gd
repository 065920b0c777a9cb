extends VehicleBody3D
## A car that its player drives by the keys, and that a bot drives while it has none.
##
## It needs wheels, and a child called VehicleReplica. A child called Mesh gets its paint.

## Its driver has pressed R, or it is stuck.
signal reset_wanted

const Bot := preload("bot.gd")
const Track := preload("track.gd")

const PAINTS: Array[Color] = [
	Color("f0582b"),
	Color("2f8cf0"),
	Color("f2c230"),
	Color("3fbf6a"),
	Color("a565e0"),
	Color("e8e8e4")
]
## For each wheel.
const ENGINE_FORCE := 1500.0
const BRAKE := 40.0
## In m/s.
const TOP_SPEED := 34.0
## The seconds for which it must be stuck before it is put back.
const PATIENCE := 3.0

## Whether the keys are this car's, while this peer's player has its seat.
var takes_keys := true
## Whether the bot drives for this peer's player, until they press a key.
var autopilot := false
## The race time since which this peer's player has driven it without a break, or INF.
var driven_since := INF
var paint: Color

var _bot: Bot
var _race_time: Callable
var _last_tick := -INF
var _stuck_for := 0.0

@onready var replica: VehicleReplica = $VehicleReplica


## [param race_time] returns the seconds since the start.
func set_up(track: Track, index: int, race_time: Callable) -> void:
	_bot = Bot.new(self, track)
	_race_time = race_time
	# The referee gives out the seats, and the game has one camera of its own.
	($VehicleReplica as VehicleReplica).starts_with_driver = false
	for camera in find_children("*", "Camera3D"):
		camera.free()
	paint = PAINTS[index % PAINTS.size()]
	var mesh := get_node_or_null("Mesh") as MeshInstance3D
	if mesh:
		var material := StandardMaterial3D.new()
		material.albedo_color = paint
		mesh.material_override = material


func _physics_process(delta: float) -> void:
	var now: float = _race_time.call()
	# The time jumps when this game has stood still, as it does in a hidden tab.
	var is_unbroken := replica.is_driven_here() and now - _last_tick < 0.5
	driven_since = minf(driven_since, now) if is_unbroken else INF
	_last_tick = now
	var is_empty_here := is_multiplayer_authority() and replica.get_driver() == 0
	if not replica.is_driven_here() and not is_empty_here:
		return
	var keys := Vector2(
		_held(&"ui_left", KEY_A) - _held(&"ui_right", KEY_D),
		_held(&"ui_up", KEY_W) - _held(&"ui_down", KEY_S)
	)
	autopilot = autopilot and (keys == Vector2.ZERO or not _has_keys())
	var is_bot := autopilot or is_empty_here
	_work_controls(_bot.decide() if is_bot else keys, delta)
	if now < 0.0 or (not is_bot and Input.is_physical_key_pressed(KEY_SPACE)):
		engine_force = 0.0
		brake = BRAKE
		return
	var is_stuck := _bot.is_off_the_road() or (is_bot and not _bot.makes_headway())
	_stuck_for = _stuck_for + delta if is_stuck else 0.0
	if _stuck_for > PATIENCE:
		_stuck_for = 0.0
		reset_wanted.emit()


func _unhandled_key_input(event: InputEvent) -> void:
	var is_reset := (event as InputEventKey).physical_keycode == KEY_R
	if is_reset and event.is_pressed() and not event.is_echo() and _has_keys():
		reset_wanted.emit()


## [param wish] is the turn to the left and the throttle, each from -1 to 1.
func _work_controls(wish: Vector2, delta: float) -> void:
	var speed := linear_velocity.dot(global_basis.z)
	var lock := 0.45 / (1.0 + absf(speed) / 7.0)
	steering = move_toward(steering, wish.x * lock, 8.0 * lock * delta)
	var is_braking := wish.y * speed < 0.0 and absf(speed) > 1.0
	var is_flat_out := speed > TOP_SPEED or speed < -TOP_SPEED / 4.0
	engine_force = 0.0 if is_braking or is_flat_out else wish.y * ENGINE_FORCE
	brake = BRAKE * absf(wish.y) if is_braking else 0.0


func _has_keys() -> bool:
	return takes_keys and replica.is_driven_here()


static func _held(action: StringName, key: Key) -> float:
	return maxf(Input.get_action_strength(action), float(Input.is_physical_key_pressed(key)))
