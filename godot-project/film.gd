extends SceneTree
## Plays the README's moving picture: one race with Godot's synchronizer, and with the addon.
## docs/development.md has the command.

const Hud := preload("demo/football/football_hud.gd")
const PackRace := preload("demo/activities/pack_race.gd")
const Race := preload("examples/online_race/race.gd")
const Settings := preload("demo/settings.gd")

const TITLES: Array[String] = ["MultiplayerSynchronizer", "Vehicle Replica"]
const VIEW_SIZE := Vector2i(400, 270)
## In metres: where the camera is along the track from the client's car, above it and aside, and how
## far ahead of the car it looks.
const EYE := Vector3(5.0, 19.0, 11.0)
const FOCUS := 7.0
const TICKS_A_PICTURE := 3
## The seconds of the race that are filmed.
const SPAN := Vector2(8.0, 12.0)


func _initialize() -> void:
	await process_frame
	var views: Array[SubViewport] = []
	var race: Race
	for title in TITLES:
		views.append(_view(title))
		race = _start(title == TITLES[0], views[-1])
	while race.time() < SPAN.y:
		await process_frame
		var tick := Engine.get_physics_frames()
		# The race runs at its full frame rate, but few of the frames are drawn.
		RenderingServer.render_loop_enabled = race.time() > SPAN.x and tick % TICKS_A_PICTURE == 0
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


## Starts a race, and shows a client's world in [param view]. Returns that client's race.
func _start(uses_synchronizer: bool, view: SubViewport) -> Race:
	var game := PackRace.new()
	game.settings = Settings.new()
	game.settings.synchronizer = uses_synchronizer
	root.add_child(game)
	var race := game.races[PackRace.PEERS[0]]
	var camera := Camera3D.new()
	camera.fov = 40.0
	camera.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	view.world_3d = game.screens[0].world
	view.add_child(camera)
	process_frame.connect(func() -> void: _aim(camera, race))
	return race


## From beside the track, where it shows how far a car is behind its outline.
func _aim(camera: Camera3D, race: Race) -> void:
	if race.track:
		var along := race.track.along(race.cars[0].get_global_transform_interpolated().origin)
		var eye := race.track.pose(along + EYE.x, EYE.z).origin + Vector3.UP * EYE.y
		camera.look_at_from_position(eye, race.track.pose(along + FOCUS).origin)


func _save(views: Array[SubViewport], path: String) -> void:
	var whole := Image.create(VIEW_SIZE.x * 2 + 4, VIEW_SIZE.y, false, Image.FORMAT_RGB8)
	for index in views.size():
		var part := views[index].get_texture().get_image()
		part.convert(Image.FORMAT_RGB8)
		whole.blit_rect(part, part.get_used_rect(), Vector2i((VIEW_SIZE.x + 4) * index, 0))
	whole.save_png(path)
