extends Control
## Between races: who is there, who is ready, and the next track.

const Race := preload("race.gd")
const State := preload("state.gd")

@export var race: Race

@onready var _ready_button: Button = %Ready


func _ready() -> void:
	_ready_button.pressed.connect(func() -> void: race.referee.set_ready.rpc_id(1, not _is_ready()))
	(%Track as Button).pressed.connect(race.referee.pick_next_track.rpc_id.bind(1))


func _process(_delta: float) -> void:
	var state := race.state
	var was_visible := visible
	visible = state.phase == State.Phase.LOBBY and not state.players.is_empty()
	if not visible:
		return
	if not was_visible:
		_ready_button.grab_focus()
	var lines := PackedStringArray()
	for peer in state.players:
		lines.append(state.players[peer] + ("  (ready)" if peer in state.ready else ""))
	if is_finite(state.deadline):
		var left := maxi(ceili(state.deadline - race.network.get_world_time()), 0)
		lines.append("\nStarting in %d s. Who is not ready will watch." % left)
	(%Players as Label).text = "\n".join(lines)
	var track := race.track_paths[state.track].get_file().get_basename()
	(%Track as Button).text = "Track: " + track.capitalize()
	_ready_button.text = "Not ready" if _is_ready() else "Ready"


func _is_ready() -> bool:
	return multiplayer.get_unique_id() in race.state.ready
