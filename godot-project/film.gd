extends SceneTree
## Plays the README's moving picture: one crash with Godot's synchronizer, and with the addon.
## docs/development.md has the command.

const Crashes := preload("res://addons/vehicle_replica/test_kit/crashes.gd")
const Ghost := preload("demo/looks/ghost.gd")
const Landscape := preload("demo/looks/landscape.gd")
const LocalGame := preload("demo/activities/local_game.gd")
const Paints := preload("demo/looks/paints.gd")
const Replication := preload("res://addons/vehicle_replica/test_kit/replication.gd")
const Run := preload("res://addons/vehicle_replica/test_kit/run.gd")
const VehicleLook := preload("demo/looks/vehicle_look.gd")

const KIND := "offset_head_on"
const TITLES: Dictionary[String, String] = {
	"synchronizer": "MultiplayerSynchronizer", "default": "Vehicle Replica"
}
const VIEW_SIZE := Vector2i(440, 300)
## The seconds before and after the impact that are filmed.
const SPAN := Vector2(-0.7, 1.6)


func _initialize() -> void:
	await process_frame
	var reference := Run.new(Crashes.scenario(KIND))
	root.add_child(reference)
	reference.start()
	var views: Array[SubViewport] = []
	var run: Run
	for method in TITLES:
		run = Run.new(Crashes.scenario(KIND), Replication.new(method))
		root.add_child(run)
		run.start()
		views.append(_view(TITLES[method]))
		run.populated.connect(_dress.bind(run, reference, views[-1]))
	var frame := 0
	while run.elapsed() < run.scenario.impact_time + SPAN.y:
		await RenderingServer.frame_post_draw
		if run.elapsed() > run.scenario.impact_time + SPAN.x:
			_save(views, "%s/%03d.png" % [OS.get_cmdline_user_args()[0], frame])
			frame += 1
	quit()


func _view(title: String) -> SubViewport:
	var view := SubViewport.new()
	view.size = VIEW_SIZE
	view.msaa_3d = Viewport.MSAA_4X
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var label := Label.new()
	label.text = title
	label.position = Vector2(10, 6)
	label.add_theme_font_size_override("font_size", 20)
	label.add_theme_color_override("font_outline_color", Color.BLACK)
	label.add_theme_constant_override("outline_size", 6)
	view.add_child(label)
	root.add_child(view)
	return view


## Shows the host's world in [param view].
func _dress(peer: Run.KitPeer, run: Run, reference: Run, view: SubViewport) -> void:
	if peer.id != 1:
		return
	var roads: Array[Vector2] = [Vector2.DOWN]
	peer.add_child(Landscape.new(0.0, roads))
	for index in run.scenario.actors.size():
		var actor := run.scenario.actors[index]
		var body := run.body(index, 1)
		var replica := body.get_node("Replica") as VehicleReplica
		if not replica:
			# The look needs one, which stays out of the tree and so does nothing.
			replica = VehicleReplica.new()
			body.tree_exited.connect(replica.free)
		var look := VehicleLook.new(replica, actor.preset, actor.size, Paints.COLOURS[index])
		look.name_tag.free()
		body.add_child(look)
		peer.add_child(Ghost.new(actor.size, reference.track(index), run.elapsed))
	var camera := Camera3D.new()
	camera.fov = 42.0
	view.world_3d = peer.find_world_3d()
	view.add_child(camera)
	camera.look_at_from_position(Vector3(17, 13, 0), Vector3.ZERO)


func _save(views: Array[SubViewport], path: String) -> void:
	var whole := Image.create(VIEW_SIZE.x * 2 + 4, VIEW_SIZE.y, false, Image.FORMAT_RGB8)
	for index in views.size():
		var part := views[index].get_texture().get_image()
		part.convert(Image.FORMAT_RGB8)
		whole.blit_rect(part, part.get_used_rect(), Vector2i((VIEW_SIZE.x + 4) * index, 0))
	whole.save_png(path)
