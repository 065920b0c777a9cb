extends "../driving/keyboard_driver.gd"
## Drives one car of a contest: as a bot, or by the keys once its player presses one.

## The user has taken the car from the bot.
signal taken_over

const Rules := preload("rules.gd")

## Whether the user may take the car over while this peer has its seat.
var takes_keys := false

var _rules: Rules
var _index: int
var _is_bot := true


func _init(rules: Rules, index: int) -> void:
	super(rules.body(index), rules.cars[index])
	_rules = rules
	_index = index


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


## Override this to set [member throttle] and [member turn] for the bot.
func _play(_delta: float) -> void:
	pass
