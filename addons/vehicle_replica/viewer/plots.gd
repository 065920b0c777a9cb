@tool
extends VBoxContainer
## The plots of the chosen vehicle, on one time axis. Dragging scrubs, and the wheel zooms.

signal scrubbed(time: float)

const ViewerPlot := preload("plot.gd")
const ViewerReplay := preload("replay.gd")

const SHORTEST_SPAN := 0.25
const ZOOM := 1.3

var gap := ViewerPlot.new("Gap", "m", 0.1)
var speed := ViewerPlot.new("Speed", "m/s", 1.0)
var weight := ViewerPlot.new("Hand-over weight", "", 1.0)

var _replay: ViewerReplay
var _from := 0.0
var _span := INF


func _init() -> void:
	weight.has_time_labels = true
	for plot: ViewerPlot in [gap, speed, weight]:
		plot.gui_input.connect(_on_plot_input.bind(plot))
		add_child(plot)


func watch(replay: ViewerReplay) -> void:
	_replay = replay
	replay.changed.connect(_on_changed)
	replay.moved.connect(_on_moved)


func _on_changed() -> void:
	var events := _replay.events().filter(
		func(event: Dictionary) -> bool: return event.vehicle == _replay.vehicle
	)
	gap.show_lines(_replay.figures.gaps, events)
	speed.show_lines(_replay.figures.speeds, events)
	weight.show_lines(_replay.figures.weights, events)
	_show_range(_from, _span)
	_on_moved()


func _on_moved() -> void:
	if _replay.time < _from - 1e-6 or _replay.time > _from + _span + 1e-6:
		_show_range(_replay.time - _span / 2.0, _span)
	for plot: ViewerPlot in [gap, speed, weight]:
		plot.show_time(_replay.time)


## An infinite [param span] is the whole replay, also when that grows.
func _show_range(from: float, span: float) -> void:
	var whole := maxf(_replay.end - _replay.start, SHORTEST_SPAN)
	_span = maxf(span, SHORTEST_SPAN) if span < whole else INF
	_from = clampf(from, _replay.start, _replay.end - _span) if span < whole else _replay.start
	for plot: ViewerPlot in [gap, speed, weight]:
		plot.show_range(_from, _from + minf(_span, whole))


func _on_plot_input(event: InputEvent, plot: ViewerPlot) -> void:
	var mouse := event as InputEventMouse
	if not mouse:
		return
	var time := plot.time_at(mouse.position.x)
	var button := event as InputEventMouseButton
	var pressed := button.button_index if button and button.pressed else MOUSE_BUTTON_NONE
	if pressed in [MOUSE_BUTTON_WHEEL_UP, MOUSE_BUTTON_WHEEL_DOWN]:
		var factor := ZOOM if pressed == MOUSE_BUTTON_WHEEL_DOWN else 1.0 / ZOOM
		_show_range(time - (time - plot.from) * factor, (plot.to - plot.from) * factor)
	elif pressed == MOUSE_BUTTON_LEFT or mouse.button_mask & MOUSE_BUTTON_MASK_LEFT:
		scrubbed.emit(time)
