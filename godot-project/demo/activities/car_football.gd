extends "local_contest.gd"
## Car football in one process: the user on a client against a bot on the host.

const Football := preload("../football/football.gd")


func _init() -> void:
	super(Football.new())
	_note = "Score in the blue goal."
