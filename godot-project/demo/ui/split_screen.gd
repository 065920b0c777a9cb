extends GridContainer
## Shows screens side by side, and four in two rows.

const PeerView := preload("peer_view.gd")
const Screen := preload("../screen.gd")
const PEER_VIEW := preload("peer_view.tscn")


func show_screens(screens: Array[Screen]) -> void:
	clear()
	columns = 2 if screens.size() == 4 else maxi(screens.size(), 1)
	for screen in screens:
		var view: PeerView = PEER_VIEW.instantiate()
		view.screen = screen
		view.size_flags_vertical = SIZE_EXPAND_FILL
		add_child(view)


func clear() -> void:
	for view in get_children():
		remove_child(view)
		view.queue_free()
