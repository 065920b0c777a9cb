@tool
extends SubViewportContainer
## Every layer's vehicles in one 3D space. Dragging orbits the chosen one, and the wheel zooms.

const ViewerCar := preload("car.gd")
const ViewerReplay := preload("replay.gd")
const ViewerTrack := preload("track.gd")
const ViewerTrails := preload("trails.gd")
const GRID := preload("grid.gdshader")

const SKY := Color("1b1f29")
const RADIANS_PER_PIXEL := 0.008
const ZOOM := 1.15

var cars: Array[ViewerCar] = []
var camera := Camera3D.new()

var _replay: ViewerReplay
var _viewport := SubViewport.new()
var _ground := MeshInstance3D.new()
var _trails := ViewerTrails.new()
var _focus := Vector3.ZERO
var _orbit := Vector3(-0.65, 1.1, 0.0)
## In lengths of the chosen vehicle.
var _distance := 3.4
var _length := 5.0


func _init() -> void:
	_viewport.own_world_3d = true
	_viewport.msaa_3d = Viewport.MSAA_4X
	_viewport.gui_disable_input = true
	camera.fov = 40.0
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = SKY
	var paint := ShaderMaterial.new()
	paint.shader = GRID
	paint.render_priority = -1
	_ground.mesh = PlaneMesh.new()
	_ground.material_override = paint
	for node: Node in [camera, _ground, _trails]:
		_viewport.add_child(node)
	add_child(_viewport)


func _gui_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	var button := event as InputEventMouseButton
	if motion and motion.button_mask:
		_orbit.y -= motion.relative.x * RADIANS_PER_PIXEL
		_orbit.x = clampf(_orbit.x - motion.relative.y * RADIANS_PER_PIXEL, -PI / 2.0, 0.0)
	elif button and button.pressed and button.button_index == MOUSE_BUTTON_WHEEL_UP:
		_distance = maxf(_distance / ZOOM, 0.7)
	elif button and button.pressed and button.button_index == MOUSE_BUTTON_WHEEL_DOWN:
		_distance = minf(_distance * ZOOM, 100.0)
	else:
		return
	_place_camera()


func watch(replay: ViewerReplay) -> void:
	_replay = replay
	replay.changed.connect(_on_changed)
	replay.moved.connect(_on_moved)
	_place_camera()


func _on_changed() -> void:
	for car in cars:
		car.free()
	cars.clear()
	for layer in _replay.layers:
		for track: ViewerTrack in layer.tracks.values() if layer.shown else []:
			cars.append(ViewerCar.new(track, layer.colour))
			_viewport.add_child(cars[-1])
	_on_moved()


func _on_moved() -> void:
	for car in cars:
		car.show_time(_replay.time)
	_trails.show_replay(_replay)
	var track := _followed_track()
	if track:
		_focus = track.pose_at(_replay.time).origin
		_length = maxf(track.bounds.size.length(), 2.0)
		_ground.position = Vector3(_focus.x, _ground_height(track), _focus.z)
	_place_camera()


## The authority's if that is shown, as it moves most evenly.
func _followed_track() -> ViewerTrack:
	var followed: ViewerTrack
	for layer in _replay.layers:
		var track: ViewerTrack = layer.tracks.get(_replay.vehicle)
		if layer.shown and track and track.tick_at(_replay.time) >= 0:
			if not followed or track.is_authority_at(_replay.time):
				followed = track
	return followed


## A recording has no scenery, so the grid lies under the lowest that the vehicle is about now.
func _ground_height(track: ViewerTrack) -> float:
	var lowest := _focus.y
	var time := _replay.time
	for tick in range(track.times.bsearch(time - 1.0), track.times.bsearch(time + 1.0)):
		lowest = minf(lowest, track.transforms[tick].origin.y)
	return lowest + track.bounds.position.y


func _place_camera() -> void:
	var reach := _distance * _length
	camera.transform = Transform3D(Basis.from_euler(_orbit), _focus).translated_local(
		Vector3.BACK * reach
	)
	camera.far = maxf(reach * 20.0, 1000.0)
	_ground.scale = Vector3.ONE * reach * 4.0
