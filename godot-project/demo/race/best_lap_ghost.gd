extends ReplicaGhost
## A see-through car that drives the best lap again, from when the screen's car begins a lap.

const CarModel := preload("../looks/car_model.gd")
const RaceRules := preload("race_rules.gd")
const Screen := preload("../screen.gd")

## The longest lap of another player that it can repeat, in seconds.
const LONGEST_LAP := 45.0
const COLOUR := Color(0.35, 0.9, 1.0, 0.5)

var _race: RaceRules
var _screen: Screen
var _model := CarModel.new(Color.WHITE)
## The world times at which the recorded lap began and ended.
var _from := INF
var _to := INF
## When the lap began that it is running against.
var _rival_start := INF


func _init(race: RaceRules, screen: Screen) -> void:
	name = "Ghost"
	visible = false
	_race = race
	_screen = screen
	_race.network.recording_seconds = LONGEST_LAP
	_race.changed.connect(_on_race_changed)
	var material := StandardMaterial3D.new()
	material.albedo_color = COLOUR
	material.vertex_color_use_as_albedo = true
	material.emission_enabled = true
	material.emission = COLOUR.darkened(0.6)
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.depth_draw_mode = BaseMaterial3D.DEPTH_DRAW_ALWAYS
	for part: MeshInstance3D in _model.get_children():
		part.material_override = material
		part.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	add_child(_model)


func _process(delta: float) -> void:
	visible = is_finite(_rival_start) and time < _to
	for index in _model.wheels.size():
		var wheel := get_wheel(index)
		if wheel:
			_model.wheels[index].rotate_x(wheel.spin * delta)


func _on_race_changed() -> void:
	var has_new_lap := _race.best_lap_car >= 0 and _race.best_lap_start != _from
	if has_new_lap:
		_keep_best_lap()
	var own := _race.index_of(_screen.subject)
	var start := INF if not recording or _race.has_finished(own) else _race.lap_starts[own]
	if is_finite(start) and (has_new_lap or start != _rival_start):
		# The news of a crossing comes late, so the lap is already under way.
		time = minf(_from + _race.now() - start, _to)
	_rival_start = start


## The recorder holds only the last seconds, so a lap is taken from it as soon as it is over.
func _keep_best_lap() -> void:
	_from = _race.best_lap_start
	_to = _from + _race.best_lap
	var recent := _race.network.get_recording()
	var id := _id_of(_race.cars[_race.best_lap_car])
	# A peer that has joined during that lap, or after it, has no ghost until there is a better one.
	var times: PackedFloat64Array = (
		recent.get_track(id).times if id in recent.get_vehicles() else []
	)
	recording = recent if not times.is_empty() and times[0] <= _from else null
	vehicle = id


## A replica with no [member VehicleReplica.vehicle_id] goes by its path.
func _id_of(replica: VehicleReplica) -> String:
	return str(get_node((multiplayer as SceneMultiplayer).root_path).get_path_to(replica))
