extends HBoxContainer
## Shows screens side by side.

const PeerView := preload("peer_view.gd")
const Screen := preload("../screen.gd")
const PEER_VIEW := preload("peer_view.tscn")


func show_screens(screens: Array[Screen]) -> void:
	clear()
	for screen in screens:
		var view: PeerView = PEER_VIEW.instantiate()
		view.screen = screen
		add_child(view)


func clear() -> void:
	for view in get_children():
		remove_child(view)
		view.queue_free()
