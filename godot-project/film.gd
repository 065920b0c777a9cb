extends SceneTree
## Plays the README's moving picture: one race with Godot's synchronizer, and with the addon.
## docs/development.md has the command.

const CarModel := preload("demo/looks/car_model.gd")
const Circuit := preload("res://addons/vehicle_replica/test_kit/circuit.gd")
const Hud := preload("demo/contest/hud.gd")
const Paints := preload("demo/looks/paints.gd")
const RaceRules := preload("demo/race/race_rules.gd")
const Races := preload("res://addons/vehicle_replica/test_kit/races.gd")
const RealOutline := preload("demo/race/real_outline.gd")
const Replication := preload("res://addons/vehicle_replica/test_kit/replication.gd")
const Run := preload("res://addons/vehicle_replica/test_kit/run.gd")
const Speedway := preload("demo/race/speedway.gd")

const TITLES: Dictionary[String, String] = {
	"synchronizer": "MultiplayerSynchronizer", "default": "Vehicle Replica"
}
const VIEW_SIZE := Vector2i(400, 270)
## The car whose driver's screen is filmed: a client's, at the back of the grid.
const SUBJECT := 5
## In metres: where the camera is along the track from that car, above it and aside, and how far
## ahead of the car it looks.
const EYE := Vector3(3.0, 15.5, 9.0)
const FOCUS := 5.0
const TICKS_A_PICTURE := 3
## The seconds of the race that are filmed.
const SPAN := Vector2(8.0, 12.0)


func _initialize() -> void:
	await process_frame
	var views: Array[SubViewport] = []
	var run: Run
	for method in TITLES:
		run = Run.new(Races.scenario("oval"), Replication.new(method))
		root.add_child(run)
		views.append(_view(TITLES[method]))
		_start(run, views[-1])
	while run.elapsed() < SPAN.y:
		await process_frame
		var tick := Engine.get_physics_frames()
		# The race runs at its full frame rate, but few of the frames are drawn.
		RenderingServer.render_loop_enabled = run.elapsed() > SPAN.x and tick % TICKS_A_PICTURE == 0
		if RenderingServer.render_loop_enabled:
			await RenderingServer.frame_post_draw
			_save(views, "%s/%04d.png" % [OS.get_cmdline_user_args()[0], tick])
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
	var circuit := (run.scenario as Races).circuit
	peer.add_child(Speedway.new(circuit, RaceRules.LINE))
	for index in run.scenario.actors.size():
		# The colours run from the back of the grid, as in the demo.
		run.body(index, peer.id).add_child(CarModel.new(Paints.COLOURS[-1 - index]))
		peer.add_child(RealOutline.new(run, index, peer.id))
	var camera := Camera3D.new()
	camera.fov = 40.0
	camera.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	view.world_3d = peer.find_world_3d()
	view.add_child(camera)
	process_frame.connect(func() -> void: _aim(camera, run.body(SUBJECT, peer.id), circuit))


## From beside the track, where it shows how far a car is behind its outline.
func _aim(camera: Camera3D, subject: Node3D, circuit: Circuit) -> void:
	var along := circuit.place(subject.get_global_transform_interpolated().origin).x
	var eye := circuit.point(along + EYE.x, EYE.z) + Vector3.UP * EYE.y
	camera.look_at_from_position(eye, circuit.point(along + FOCUS, 0.5))


func _save(views: Array[SubViewport], path: String) -> void:
	var whole := Image.create(VIEW_SIZE.x * 2 + 4, VIEW_SIZE.y, false, Image.FORMAT_RGB8)
	for index in views.size():
		var part := views[index].get_texture().get_image()
		part.convert(Image.FORMAT_RGB8)
		whole.blit_rect(part, part.get_used_rect(), Vector2i((VIEW_SIZE.x + 4) * index, 0))
	whole.save_png(path)
