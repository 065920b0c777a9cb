extends Control
## The countdown, the score and each player's ping, and after a goal who has scored it.

const FootballRules := preload("football_rules.gd")
const Paints := preload("../looks/paints.gd")

const MARGIN := 12
const GO_COLOUR := Color("5dffb0")
## How long "Go!" stays, in seconds.
const GO_TIME := 0.8
## Room for the longest ping and loss, so that a card keeps its size as they change.
const CONNECTION_WIDTH := 104

## The large text in the middle.
var banner := label(72)
## The line under the banner.
var scorer := label(26)

var _football: FootballRules
var _headlines := VBoxContainer.new()
var _card := VBoxContainer.new()
var _score := label(32)
## One for each side.
var _connections: Array[Label] = []


func _init(football: FootballRules) -> void:
	name = "Hud"
	mouse_filter = MOUSE_FILTER_IGNORE
	set_anchors_preset(PRESET_FULL_RECT)
	_headlines.anchor_right = 1.0
	_headlines.anchor_top = 0.2
	_headlines.add_theme_constant_override("separation", -8)
	_headlines.add_child(outlined(banner))
	add_child(_headlines)
	var panel := PanelContainer.new()
	panel.add_child(_card)
	panel.set_anchors_and_offsets_preset(PRESET_TOP_RIGHT, PRESET_MODE_MINSIZE, MARGIN)
	panel.grow_horizontal = GROW_DIRECTION_BEGIN
	add_child(panel)
	_football = football
	var row := HBoxContainer.new()
	row.add_theme_constant_override("separation", 12)
	for side in 2:
		var side_name := label(18, Paints.NAMES[side])
		side_name.modulate = ink(side)
		_connections.append(connection_label())
		var column := VBoxContainer.new()
		column.add_theme_constant_override("separation", 0)
		for part: Label in [side_name, _connections[side]]:
			part.horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
			column.add_child(part)
		row.add_child(column)
	row.add_child(_score)
	row.move_child(_score, 1)
	_card.add_child(row)
	var target := label(14, "First to %d" % FootballRules.GOALS_TO_WIN)
	target.horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
	_card.add_child(target)
	_headlines.add_child(outlined(scorer))


func _process(_delta: float) -> void:
	if not is_instance_valid(_football):
		return
	var left := _football.start_time - _football.now()
	if left > 3.0 or left < -GO_TIME:
		banner.text = ""
	else:
		banner.text = str(ceili(left)) if left > 0.0 else "Go!"
		banner.modulate = Color.WHITE if left > 0.0 else GO_COLOUR
	_score.text = "%d : %d" % [_football.score[0], _football.score[1]]
	for side in 2:
		_connections[side].text = _connection_of(side)
	scorer.text = ""
	if is_inf(_football.goal_time):
		return
	var winner := _football.winner()
	banner.text = "%s wins!" % Paints.NAMES[winner] if winner >= 0 else "Goal!"
	banner.modulate = ink(_football.goal_side)
	if _football.scorer >= 0:
		var text := "Scored by %s" if _football.scorer == _football.goal_side else "Own goal by %s"
		scorer.text = text % Paints.NAMES[_football.scorer]


static func label(font_size: int, text: String = "") -> Label:
	var made := Label.new()
	made.text = text
	made.add_theme_font_size_override("font_size", font_size)
	return made


## Makes [param headline] readable on any background, and returns it.
static func outlined(headline: Label) -> Label:
	headline.horizontal_alignment = HORIZONTAL_ALIGNMENT_CENTER
	headline.add_theme_constant_override("outline_size", 12)
	headline.add_theme_color_override("font_outline_color", Color(0.05, 0.06, 0.09))
	return headline


## A car's colour, made light enough to read on a card.
static func ink(car: int) -> Color:
	return Paints.COLOURS[car].lightened(0.2)


## A small, dim label for [method _connection_of].
static func connection_label() -> Label:
	var made := label(12)
	made.horizontal_alignment = HORIZONTAL_ALIGNMENT_RIGHT
	made.custom_minimum_size.x = CONNECTION_WIDTH
	made.modulate.a = 0.75
	return made


## The ping to the host and the loss of the player who drives [param car], if one does.
func _connection_of(car: int) -> String:
	var driver := _football.cars[car].get_driver()
	if driver == 0:
		return ""
	if driver == _football.network.host_peer:
		return "host"
	var ping := roundi(_football.network.get_round_trip(driver) * 1000.0)
	return "%d ms, %d%% loss" % [ping, roundi(_football.network.get_loss(driver) * 100.0)]
