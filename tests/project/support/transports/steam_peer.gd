class_name SteamMultiplayerPeer
extends "res://support/limited_peer.gd"
## As GodotSteam's peer in a lobby: all reach each other, and each closes itself when peer 1 leaves.


func _init(inner, _is_mesh):
	super(inner, {largest = 524288, relays = false})


func _pass_on(id, event):
	if id == 1 and event == "peer_disconnected":
		_close()
	super(id, event)
