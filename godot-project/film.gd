extends SceneTree
## Plays the README's moving picture: one race with Godot's synchronizer, and with the addon.
## docs/development.md has the command.

const ChaseCamera := preload("demo/ui/chase_camera.gd")
const Hud := preload("demo/contest/hud.gd")
const Paints := preload("demo/looks/paints.gd")
const RaceRules := preload("demo/race/race_rules.gd")
const Races := preload("res://addons/vehicle_replica/test_kit/races.gd")
const RealOutline := preload("demo/race/real_outline.gd")
const Replication := preload("res://addons/vehicle_replica/test_kit/replication.gd")
const Run := preload("res://addons/vehicle_replica/test_kit/run.gd")
const Screen := preload("demo/screen.gd")
const Speedway := preload("demo/race/speedway.gd")
const VehicleLook := preload("demo/looks/vehicle_look.gd")

const TITLES: Dictionary[String, String] = {
	"synchronizer": "MultiplayerSynchronizer", "default": "Vehicle Replica"
}
const VIEW_SIZE := Vector2i(400, 270)
## The car whose driver's screen is filmed: a client's, at the back of the grid.
const SUBJECT := 5
const CAMERA_HEIGHT := 6.0
## The seconds of the race that are filmed.
const SPAN := Vector2(7.0, 11.0)


func _initialize() -> void:
	await process_frame
	var views: Array[SubViewport] = []
	var run: Run
	for method in TITLES:
		run = Run.new(Races.scenario("oval"), Replication.new(method))
		root.add_child(run)
		views.append(_view(TITLES[method]))
		_start(run, views[-1])
	var frame := 0
	while run.elapsed() < SPAN.y:
		await RenderingServer.frame_post_draw
		if run.elapsed() > SPAN.x:
			_save(views, "%s/%03d.png" % [OS.get_cmdline_user_args()[0], frame])
			frame += 1
	quit()


func _view(title: String) -> SubViewport:
	var view := SubViewport.new()
	view.size = VIEW_SIZE
	view.msaa_3d = Viewport.MSAA_4X
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var label := Hud.outlined(Hud.label(20, title))
	label.position = Vector2(10, 6)
	view.add_child(label)
	root.add_child(view)
	return view


## Starts [param run], and shows the subject's world in [param view].
func _start(run: Run, view: SubViewport) -> void:
	await run.start()
	var peer := run.stage.peers[run.driver_of(SUBJECT)]
	peer.add_child(Speedway.new((run.scenario as Races).circuit, RaceRules.LINE))
	for index in run.scenario.actors.size():
		var actor := run.scenario.actors[index]
		var body := run.body(index, peer.id)
		var replica := body.get_node("Replica") as VehicleReplica
		if not replica:
			# The look needs one, which stays out of the tree and so does nothing.
			replica = VehicleReplica.new()
			body.tree_exited.connect(replica.free)
		# The colours run from the back of the grid, as in the demo.
		var look := VehicleLook.new(replica, actor.preset, actor.size, Paints.COLOURS[-1 - index])
		look.name_tag.free()
		body.add_child(look)
		peer.add_child(RealOutline.new(run, index, peer.id))
	var camera := ChaseCamera.new()
	camera.screen = Screen.new()
	camera.screen.subject = run.body(SUBJECT, peer.id)
	camera.screen.camera_height = CAMERA_HEIGHT
	view.world_3d = peer.find_world_3d()
	view.add_child(camera)


func _save(views: Array[SubViewport], path: String) -> void:
	var whole := Image.create(VIEW_SIZE.x * 2 + 4, VIEW_SIZE.y, false, Image.FORMAT_RGB8)
	for index in views.size():
		var part := views[index].get_texture().get_image()
		part.convert(Image.FORMAT_RGB8)
		whole.blit_rect(part, part.get_used_rect(), Vector2i((VIEW_SIZE.x + 4) * index, 0))
	whole.save_png(path)
