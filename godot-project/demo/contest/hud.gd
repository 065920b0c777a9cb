extends Control
## What all contests show over a peer's screen: the countdown, and a card at the top right.

const Paints := preload("../looks/paints.gd")
const Rules := preload("rules.gd")

const MARGIN := 12
const GO_COLOUR := Color("5dffb0")
## How long "Go!" stays, in seconds.
const GO_TIME := 0.8
## Room for the longest ping and loss, so that a card keeps its size as they change.
const CONNECTION_WIDTH := 104

## The large text in the middle.
var banner := label(72)

var _rules: Rules
var _headlines := VBoxContainer.new()
var _card := VBoxContainer.new()


func _init(rules: Rules) -> void:
	name = "Hud"
	_rules = rules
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


func _process(_delta: float) -> void:
	if not is_instance_valid(_rules):
		return
	var left := _rules.start_time - _rules.now()
	if left > 3.0 or left < -GO_TIME:
		banner.text = ""
	else:
		banner.text = str(ceili(left)) if left > 0.0 else "Go!"
		banner.modulate = Color.WHITE if left > 0.0 else GO_COLOUR
	_refresh()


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
	var driver := _rules.cars[car].get_driver()
	if driver == 0:
		return ""
	if driver == _rules.network.host_peer:
		return "host"
	var ping := roundi(_rules.network.get_round_trip(driver) * 1000.0)
	return "%d ms, %d%% loss" % [ping, roundi(_rules.network.get_loss(driver) * 100.0)]


## Override this to bring the card up to date in each frame.
func _refresh() -> void:
	pass
