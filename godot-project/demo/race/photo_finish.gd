extends PanelContainer
## A picture from beside the line, of where the cars really were as the winner reached it.

const CarModel := preload("../looks/car_model.gd")
const Daylight := preload("../looks/daylight.tscn")
const MeshBuilder := preload("../looks/mesh_builder.gd")
const Race := preload("res://examples/online_race/race.gd")

const PICTURE_SIZE := Vector2(560, 190)
## How much of the track the picture shows, in metres: at least, at most, and beyond the line.
const SHORTEST_VIEW := 17.0
const LONGEST_VIEW := 40.0
const BEYOND := 1.5
## How far the camera looks down, in radians.
const TILT := 0.6
## How long it waits for news of a silent car before it makes do with a prediction, in seconds.
const PATIENCE := 2.0

## The cars in the picture, by their index. They stand in the axes of the line.
var models: Dictionary[int, Node3D] = {}

var _race: Race
## The world time that the picture shows.
var _taken_at := INF
var _caption := Label.new()
var _studio := SubViewport.new()
var _camera := Camera3D.new()


func _init(race: Race) -> void:
	name = "PhotoFinish"
	_race = race
	visible = false
	_build_studio()
	var picture := TextureRect.new()
	picture.texture = _studio.get_texture()
	picture.expand_mode = TextureRect.EXPAND_IGNORE_SIZE
	picture.custom_minimum_size = PICTURE_SIZE
	var lines := VBoxContainer.new()
	lines.add_child(_caption)
	lines.add_child(picture)
	add_child(lines)
	set_anchors_and_offsets_preset(PRESET_CENTER_BOTTOM, PRESET_MODE_MINSIZE, 12)
	grow_horizontal = GROW_DIRECTION_BOTH
	grow_vertical = GROW_DIRECTION_BEGIN


func _process(_delta: float) -> void:
	if not is_instance_valid(_race) or not _race.track:
		hide()
		return
	var finishers := _race.state.racers.filter(_race.state.has_finished)
	finishers.sort_custom(_was_first)
	var finish: float = _race.state.start_time + finishers[0].times[-1] if finishers else INF
	if finishers and _taken_at != finish and _is_known(finish):
		_take(finish)
	visible = _taken_at == finish and finishers and not models.is_empty()
	if visible:
		_caption.text = "Photo finish: %s wins" % finishers[0].name
		if finishers.size() > 1:
			var lead: float = finishers[1].times[-1] - finishers[0].times[-1]
			_caption.text += " by %d ms from %s" % [roundi(lead * 1000.0), finishers[1].name]


static func _was_first(one: Race.State.Racer, other: Race.State.Racer) -> bool:
	return one.times[-1] < other.times[-1]


## Whether every car's authority has told where it was at the world time of the [param finish].
func _is_known(finish: float) -> bool:
	for car in _race.cars:
		var state := car.replica.get_state_at(finish)
		if state and not state.confirmed:
			return _race.network.get_world_time() > finish + PATIENCE
	return true


func _take(finish: float) -> void:
	_taken_at = finish
	for model: Node3D in models.values():
		model.free()
	models.clear()
	var to_line := _race.track.pose(0.0).affine_inverse()
	for car in _race.cars.size():
		# A peer that has joined since then has no state.
		var state := _race.cars[car].replica.get_state_at(_taken_at)
		if state:
			models[car] = CarModel.new(_race.cars[car].paint)
			models[car].transform = to_line * state.transform
			_studio.add_child(models[car])
	_aim()
	_studio.render_target_update_mode = SubViewport.UPDATE_ONCE


## Frames the line and the cars that are near it. They drive from left to right.
func _aim() -> void:
	var group := AABB()
	for model: Node3D in models.values():
		if model.position.length() < LONGEST_VIEW:
			var box := AABB(model.position, Vector3.ZERO).grow(2.5)
			group = group.merge(box) if group.has_volume() else box
	var across := group.size.x * sin(TILT) * PICTURE_SIZE.aspect()
	_camera.size = clampf(maxf(BEYOND - group.position.z, across), SHORTEST_VIEW, LONGEST_VIEW)
	var focus := Vector3(group.get_center().x, 0.6, BEYOND - _camera.size / 2.0)
	_camera.look_at_from_position(focus + Vector3(-cos(TILT), sin(TILT), 0.0) * 30.0, focus)


func _build_studio() -> void:
	_studio.own_world_3d = true
	_studio.size = PICTURE_SIZE * 2.0
	_studio.render_target_update_mode = SubViewport.UPDATE_DISABLED
	_studio.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	# With no perspective, a car that looks ahead is ahead, whichever lane it is in.
	_camera.projection = Camera3D.PROJECTION_ORTHOGONAL
	_camera.keep_aspect = Camera3D.KEEP_WIDTH
	_camera.far = 60.0
	var ground := MeshBuilder.new()
	ground.box(Vector3(80.0, 0.1, 120.0), Vector3.DOWN * 0.06, Color("4d4f54"))
	for metres in range(1, int(LONGEST_VIEW)):
		ground.box(Vector3(80.0, 0.01, 0.03), Vector3.FORWARD * metres, Color("5e6167"))
	ground.box(Vector3(80.0, 0.02, 1.0), Vector3.BACK * 0.5, Color("e0e0d6"))
	var daylight := Daylight.instantiate()
	(daylight.get_node("Sun") as Node3D).rotation = Vector3(-1.0, -1.2, 0.0)
	for part: Node in [daylight, ground.instance(), _camera]:
		_studio.add_child(part)
	add_child(_studio)
