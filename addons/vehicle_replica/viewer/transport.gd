@tool
extends HBoxContainer
## Playing, stepping and scrubbing, by button and by key.

const ViewerReplay := preload("replay.gd")

const RATES: Array[float] = [0.05, 0.1, 0.25, 0.5, 1.0, 2.0]

var _replay: ViewerReplay

@onready var _play: Button = $Play
@onready var _rate: OptionButton = $Rate
@onready var _slider: HSlider = $Slider
@onready var _clock: Label = $Clock


func _ready() -> void:
	set_process(false)
	set_process_input(false)


func _process(delta: float) -> void:
	_replay.seek(_replay.time + delta * RATES[_rate.selected])
	if _replay.time >= _replay.end or not is_visible_in_tree():
		_play.button_pressed = false


## Before the focused control, which would take these keys for itself.
func _input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if not key or not key.pressed or _replay.layers.is_empty():
		return
	match key.get_keycode_with_modifiers():
		KEY_SPACE:
			_play.button_pressed = _play.button_pressed == key.echo
		KEY_LEFT:
			_step(-1)
		KEY_RIGHT:
			_step(1)
		KEY_HOME:
			scrub(_replay.start)
		KEY_END:
			scrub(_replay.end)
		_:
			return
	get_viewport().set_input_as_handled()


func watch(replay: ViewerReplay) -> void:
	_replay = replay
	replay.changed.connect(_on_changed)
	replay.moved.connect(_on_moved)
	for rate in RATES:
		_rate.add_item(String.num(rate).trim_suffix(".0") + "×")
	_rate.select(RATES.find(1.0))
	_play.toggled.connect(_on_play_toggled)
	_slider.value_changed.connect(scrub)
	($Back as Button).pressed.connect(_step.bind(-1))
	($Forward as Button).pressed.connect(_step.bind(1))
	set_process_input(true)


## Pauses at [param time].
func scrub(time: float) -> void:
	_play.button_pressed = false
	_replay.seek(time)


func _step(direction: int) -> void:
	_play.button_pressed = false
	_replay.step(direction)


func _on_play_toggled(playing: bool) -> void:
	if playing and _replay.time >= _replay.end:
		_replay.seek(_replay.start)
	_play.text = "Pause" if playing else "Play"
	set_process(playing)


func _on_changed() -> void:
	for button: Button in [$Back, _play, $Forward]:
		button.disabled = _replay.layers.is_empty()
	_slider.editable = not _replay.layers.is_empty()
	_slider.set_block_signals(true)
	_slider.min_value = _replay.start
	_slider.max_value = maxf(_replay.end, _replay.start + 0.001)
	_slider.set_block_signals(false)
	_on_moved()


func _on_moved() -> void:
	_slider.set_value_no_signal(_replay.time)
	_clock.text = "%.3f s" % _replay.time
