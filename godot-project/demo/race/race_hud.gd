extends "../contest/hud.gd"
## The lap, the positions with each player's ping and the best lap, and then the photo finish.

const PhotoFinish := preload("photo_finish.gd")
const RaceRules := preload("race_rules.gd")
const Screen := preload("../screen.gd")

const TIME_WIDTH := 70

var photo: PhotoFinish

var _race: RaceRules
var _screen: Screen
var _lap := label(20)
var _best := label(14)
## One of each for every position.
var _names: Array[Label] = []
var _gaps: Array[Label] = []
var _connections: Array[Label] = []


func _init(screen: Screen, race: RaceRules) -> void:
	super(race)
	_race = race
	_screen = screen
	var table := GridContainer.new()
	table.columns = 3
	table.add_theme_constant_override("v_separation", 0)
	for _car in race.cars:
		_names.append(label(14))
		_names[-1].size_flags_horizontal = SIZE_EXPAND_FILL
		_gaps.append(label(14))
		_gaps[-1].horizontal_alignment = HORIZONTAL_ALIGNMENT_RIGHT
		_gaps[-1].custom_minimum_size.x = TIME_WIDTH
		_connections.append(connection_label())
		for cell: Label in [_names[-1], _gaps[-1], _connections[-1]]:
			table.add_child(cell)
	for part: Control in [_lap, table, _best]:
		_card.add_child(part)
	photo = PhotoFinish.new(race)
	photo.set_anchors_and_offsets_preset(PRESET_CENTER_BOTTOM, PRESET_MODE_MINSIZE, MARGIN)
	photo.grow_horizontal = GROW_DIRECTION_BOTH
	photo.grow_vertical = GROW_DIRECTION_BEGIN
	add_child(photo)


func _refresh() -> void:
	var own := _race.index_of(_screen.subject)
	var order := _race.order()
	var lap := "Lap %d/%d" % [_race.lap_of(own), _race.laps]
	_lap.text = "P%d   %s" % [order.find(own) + 1, "Finished" if _race.has_finished(own) else lap]
	for place in order.size():
		var car := order[place]
		var is_bot := _race.cars[car].get_driver() == 0
		_names[place].text = "%d  %s%s" % [place + 1, Paints.NAMES[car], " (bot)" if is_bot else ""]
		_names[place].modulate = ink(car)
		_gaps[place].text = _gap_of(car) if place > 0 else ""
		_connections[place].text = _connection_of(car)
	_best.visible = _race.best_lap_car >= 0
	if _best.visible:
		_best.text = "Best lap  %.3f s" % _race.best_lap
		_best.modulate = ink(_race.best_lap_car)


func _gap_of(car: int) -> String:
	if _race.has_finished(car):
		return PhotoFinish.margin(_race.gaps[car])
	return "+%.2f s" % _race.gaps[car] if _race.progress[car] >= 0 else ""
