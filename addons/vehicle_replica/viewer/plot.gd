@tool
extends Control
## One figure over time, with a line for each layer, marks at events, and the values at the cursor.

const ViewerSeries := preload("series.gd")

const PAPER := Color("14171e")
const GRID := Color(1, 1, 1, 0.09)
const INK := Color("aab2c0")

var lines: Array[ViewerSeries] = []
var from := 0.0
var to := 1.0
var has_time_labels := false

var _title: String
var _unit: String
var _least_top: float
var _events: Array = []
var _time := 0.0
## Drawn by itself, so that playing does not draw the lines again.
var _cursor := Control.new()


func _init(title: String, unit: String, least_top: float) -> void:
	_title = title
	_unit = unit
	_least_top = least_top
	clip_contents = true
	size_flags_vertical = SIZE_EXPAND_FILL
	_cursor.mouse_filter = MOUSE_FILTER_IGNORE
	_cursor.set_anchors_preset(PRESET_FULL_RECT)
	_cursor.draw.connect(_draw_cursor)
	add_child(_cursor)


func _get_minimum_size() -> Vector2:
	return Vector2(20.0, 5.6 if has_time_labels else 4.5) * _em()


func _draw() -> void:
	draw_rect(Rect2(Vector2.ZERO, size), PAPER)
	var top := _least_top
	for line in lines:
		top = maxf(top, line.peak(from, to))
	top = _round_up(top, [1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0])
	_draw_grid(top)
	var area := _area()
	for event: Dictionary in _events:
		if event.time >= from and event.time <= to:
			var x := _x_of(event.time)
			var colour := Color(event.layer.colour, 0.5)
			draw_dashed_line(Vector2(x, area.position.y), Vector2(x, area.end.y), colour, 1.0, 3.0)
	for line in lines:
		_draw_series(line, top)


func show_lines(all: Array[ViewerSeries], events: Array) -> void:
	lines = all.filter(func(line: ViewerSeries) -> bool: return line.layer.shown)
	_events = events
	queue_redraw()


func show_range(first: float, last: float) -> void:
	from = first
	to = last
	queue_redraw()
	_cursor.queue_redraw()


func show_time(time: float) -> void:
	_time = time
	_cursor.queue_redraw()


func time_at(x: float) -> float:
	return clampf(remap(x, _area().position.x, _area().end.x, from, to), from, to)


func _draw_grid(top: float) -> void:
	var area := _area()
	for share: float in [0.0, 0.5, 1.0]:
		var y := lerpf(area.end.y, area.position.y, share)
		draw_line(Vector2(area.position.x, y), Vector2(area.end.x, y), GRID)
		if share != 0.5:
			var label := String.num(top * share, 2).trim_suffix(".0")
			var width := area.position.x - 0.4 * _em()
			_write(self, Vector2(0, y + 0.3 * _em()), label, INK, HORIZONTAL_ALIGNMENT_RIGHT, width)
	var interval := _round_up((to - from) * 6.0 * _em() / area.size.x, [1.0, 2.0, 5.0])
	for mark in range(ceili(from / interval), floori(to / interval) + 1):
		var x := _x_of(mark * interval)
		draw_line(Vector2(x, area.position.y), Vector2(x, area.end.y), GRID)
		if has_time_labels:
			var label := String.num(mark * interval, 3).trim_suffix(".0") + " s"
			var place := Vector2(x - 3.0 * _em(), size.y - 0.4 * _em())
			_write(self, place, label, INK, HORIZONTAL_ALIGNMENT_CENTER, 6.0 * _em())


func _draw_series(line: ViewerSeries, top: float) -> void:
	var area := _area()
	var points := PackedVector2Array()
	var last := line.times.bsearch(to, false) - 1
	for index in range(line.times.bsearch(from), last + 1):
		var x := remap(line.times[index], from, to, area.position.x, area.end.x)
		points.append(Vector2(x, area.end.y - line.values[index] / top * area.size.y))
		if index == last or not line.is_joined(index):
			if points.size() > 1:
				draw_polyline(points, line.layer.colour, _em() / 12.0, true)
			else:
				draw_circle(points[0], _em() / 8.0, line.layer.colour)
			points.clear()


func _draw_cursor() -> void:
	var area := _area()
	var place := Vector2(area.position.x, 1.15 * _em())
	place.x += _write(_cursor, place, _title, INK) + _em()
	for line in lines:
		var value := line.value_at(_time)
		if not is_nan(value):
			var text := "%.2f %s" % [value, _unit]
			place.x += maxf(_write(_cursor, place, text, line.layer.colour), 4.0 * _em()) + _em()
	if _time >= from and _time <= to:
		var x := _x_of(_time)
		_cursor.draw_line(Vector2(x, area.position.y), Vector2(x, area.end.y), Color.WHITE)


## Returns the width of [param text].
func _write(
	on: Control,
	place: Vector2,
	text: String,
	colour: Color,
	alignment: HorizontalAlignment = HORIZONTAL_ALIGNMENT_LEFT,
	width: float = -1.0
) -> float:
	var font := get_theme_default_font()
	on.draw_string(font, place, text, alignment, width, roundi(_em()), colour)
	return font.get_string_size(text, alignment, -1, roundi(_em())).x


func _area() -> Rect2:
	var below := 1.6 if has_time_labels else 0.5
	return Rect2(Vector2(3.0, 1.6) * _em(), size - Vector2(4.0, 1.6 + below) * _em())


func _x_of(time: float) -> float:
	return remap(time, from, to, _area().position.x, _area().end.x)


## The size of the lettering, which follows the editor's scale.
func _em() -> float:
	return get_theme_default_font_size() * 0.85


## The next number that is one of [param factors] times a power of ten.
static func _round_up(value: float, factors: Array[float]) -> float:
	var decade := pow(10.0, floorf(log(value) / log(10.0)))
	for factor in factors:
		if value <= decade * factor * 1.0001:
			return decade * factor
	return decade * 10.0
