extends "local_contest.gd"
## The race in one process, where outlines can show the real cars.

const Race := preload("../race/race.gd")
const RealOutline := preload("../race/real_outline.gd")


func _init() -> void:
	super(Race.new())
	_note = "Green outlines show where the real cars are."


func _mark(actor: int, peer: int) -> void:
	super(actor, peer)
	game.run.stage.peers[peer].add_child(RealOutline.new(game.run, actor, peer))
