extends "../contest/hud.gd"
## The score and each player's ping, and after a goal who has scored it.

const FootballRules := preload("football_rules.gd")

## The line under the banner.
var scorer := label(26)

var _football: FootballRules
var _score := label(32)
## One for each side.
var _connections: Array[Label] = []


func _init(football: FootballRules) -> void:
	super(football)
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


func _refresh() -> void:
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
