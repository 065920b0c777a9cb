@tool
extends "editor_case.gd"
## Builds a level with every mistake in it, and reads the Scene dock.

const LEVEL := "res://level.tscn"
const VIEWER := "res://addons/vehicle_replica/viewer/viewer.tscn"
const NO_NETWORK := "There is no VehicleNetwork"
const RIGID := "extends RigidBody3D\n"

var _level: Node
## A part of the one warning that each node must have, or "" for none.
var _expected: Dictionary[Node, String] = {}


func run() -> void:
	write_scene(Node3D.new(), LEVEL)
	_level = await open_scene(LEVEL)
	var sound := _car(NO_NETWORK, VehicleBody3D.new())
	_add(VehicleWheel3D.new(), sound.get_parent())
	await _compare()

	var network := _add(VehicleNetwork.new(), _level)
	_expected[network] = ""
	_expected[sound] = ""
	_add_bodies()
	_add_integrations()
	_add_synchronizers()
	_add_links()
	_add_values()
	_add_settings()
	_add_traffic()
	await _compare()
	_check_icons([sound, network])
	_check_untouched(network)
	await press(network, "Replay Viewer…")
	check(find_instance(VIEWER).get_window().visible, "the viewer does not show")

	# Without an owner it has no row, like one inside an instantiated scene.
	var hidden := VehicleReplica.new()
	hidden.vehicle_id = "bus"
	_body(_level).add_child(hidden)
	_expected = {network: "in an instantiated scene has a problem"}
	await _compare()
	hidden.free()

	write_scene(VehicleNetwork.new(), "res://network.tscn")
	ProjectSettings.set_setting("autoload/Net", "*res://network.tscn")
	_expected = {network: 'The autoload "Net" is a VehicleNetwork already'}
	await _compare()
	ProjectSettings.set_setting("autoload/Net", null)


func _add_bodies() -> void:
	_replica("It has no body", _add(Node.new(), _level))
	var group := _add(Node3D.new(), _level)
	var sibling := _body(group)
	_replica("It stands beside a RigidBody3D", group)
	_replica("", group).body = sibling
	_replica("has another VehicleReplica", _car("has another VehicleReplica").get_parent())
	_replica("has no collision shape", _add(RigidBody3D.new(), _level))
	var shaped_in_code := _replica("", _add(RigidBody3D.new(), _level))
	_script(shaped_in_code.get_parent(), RIGID + "func _ready(): add_child(CollisionShape3D.new())")
	var scaled: Node3D = _add(Node3D.new(), _level)
	scaled.scale = Vector3.ONE * 2.0
	_replica("Its body is scaled", _body(scaled))
	_replica("alone, not the body", _add(MeshInstance3D.new(), _body(_level)))
	_replica("has no collision shape", _add(CharacterBody3D.new(), _level))
	var kart := _add(Node3D.new(), _level)
	_body(kart, CharacterBody3D.new())
	_replica("alone, not the body", kart)
	_replica("", _body(_level, CharacterBody3D.new()))
	var threaded := _car("on a sub-thread").get_parent()
	threaded.process_thread_group = Node.PROCESS_THREAD_GROUP_SUB_THREAD


func _add_integrations() -> void:
	_car("integrate() is not called").integration = VehicleReplica.MANUAL
	var manual := _car("")
	manual.integration = VehicleReplica.MANUAL
	_script(manual.get_parent(), RIGID + "func _integrate_forces(state): $Replica.integrate(state)")
	var drives := "func _physics_process(_delta): apply_force(Input.get_gravity())"
	_script(_car("controls is empty").get_parent(), RIGID + drives)
	var sphere_car := _add(Node3D.new(), _level)
	_replica("controls is empty", sphere_car).body = _body(sphere_car)
	_script(sphere_car, "extends Node3D\n" + drives.replace("apply", "get_child(1).apply"))


func _add_synchronizers() -> void:
	for property: String in ["position", "mass"]:
		var body := (
			_car("also syncs the body's position" if property == "position" else "").get_parent()
		)
		var synchronizer := MultiplayerSynchronizer.new()
		synchronizer.replication_config = SceneReplicationConfig.new()
		synchronizer.replication_config.add_property(".:" + property)
		_add(synchronizer, body)


func _add_links() -> void:
	_car("").attached_bodies = [_body(_level)]
	_car("attached_bodies[0] is empty").attached_bodies.resize(1)
	var own := _car("is the vehicle's own body")
	own.attached_bodies = [own.get_parent()]
	var trailer := _body(_level)
	_car("attached_bodies[1] is listed twice").attached_bodies = [trailer, trailer]
	_car("").attached_bodies = [_car("").get_parent()]
	var shown := _car("ts visual is the body")
	shown.visual = shown.get_parent()
	var train := _car("Only 16 attached_bodies")
	for _wagon in 17:
		train.attached_bodies.append(_body(_level))
	var passenger := _car("")
	passenger.carrier = _car("")
	_car("Its carrier is itself, is carried").carrier = passenger


func _add_values() -> void:
	_control("", "throttle")
	_control("there is no such property", "throtle")
	_control("it names no property", "")
	_control('the body has no node "Engine"', "Engine:gear")
	_control("it is no bool, number", "livery")
	_control("is part of the body's motion", "linear_velocity")
	_control("can be 6, but is clamped", "gear")
	_control("", "gear").max_value = 6.0
	_control("a control cannot be reliable", "throttle").reliable = true
	_control("wider than its range", "throttle").precision = 5.0
	var angle := _control("is an angle that goes right round", "throttle")
	angle.interpolation = SyncedProperty.INTERPOLATION_ANGLE
	_car("controls[0] is empty").controls.resize(1)
	_car("is a force", VehicleBody3D.new()).controls = [_property("engine_force")]
	var twice := _car("is listed twice")
	twice.synced_properties = [_property("freeze"), _property("freeze")]


func _add_settings() -> void:
	for _twin in 2:
		_car("another vehicle has the same id").vehicle_id = "taxi"
	_car("").vehicle_id = "bus"
	_car("cannot join as").vehicle_id = "long".repeat(300)
	for preset in DirAccess.get_files_at("res://addons/vehicle_replica/presets"):
		_car("").profile = load("res://addons/vehicle_replica/presets".path_join(preset))
	_profile("blend_time is -1").blend_time = -1.0
	_profile("hold_time is above its hold_limit").hold_time = 1.5
	_profile("offset_extra is above its offset_max").offset_extra = 0.5
	# Each viewport is taken for a peer of its own.
	var crowded := _add(SubViewport.new(), _level)
	for _twin in 2:
		_expected[_add(VehicleNetwork.new(), crowded)] = "has another VehicleNetwork already"
	for setting: String in ["seat_reach", "custom_loss"]:
		var network: VehicleNetwork = _add(VehicleNetwork.new(), _add(SubViewport.new(), _level))
		network.bad_network = VehicleNetwork.BAD_NETWORK_CUSTOM
		network.set(setting, -1.0)
		_expected[network] = setting + " is -1"


func _add_traffic() -> void:
	var traffic := _add(VehicleTraffic.new(), _level)
	_expected[traffic] = ""
	_expected[_add(VehicleTraffic.new(), _level)] = "It has no lanes"
	_lane("", traffic)
	_lane("Its curve is empty", traffic).curve = null
	_lane("It is 10.0 m long", traffic).curve.set_point_position(1, Vector3(10, 0, 0))
	_lane("It is too dense", traffic).density = 200.0
	_lane("It has no vehicle_scenes", traffic).vehicle_scenes.clear()
	_lane("It is not under the VehicleTraffic", _level)
	var served := _car("the built-in controls have no range", VehicleBody3D.new())
	_add(VehicleWheel3D.new(), served.get_parent())
	served.authority_mode = VehicleReplica.SERVER


func _lane(warning: String, parent: Node) -> TrafficLane:
	var lane := TrafficLane.new()
	lane.curve = Curve3D.new()
	lane.curve.add_point(Vector3.ZERO)
	lane.curve.add_point(Vector3(100, 0, 0))
	lane.vehicle_scenes.append(load("res://addons/vehicle_replica/starter/car.tscn"))
	_expected[_add(lane, parent)] = warning
	return lane


func _compare() -> void:
	await wait_for(func() -> bool: return _differences().is_empty())
	check_equal("\n".join(_differences()), "", "differences")


func _differences() -> PackedStringArray:
	var rows := dock_rows()
	var differences := PackedStringArray()
	for node in _expected:
		var wanted := _expected[node]
		var shown := warnings_in(rows[node]) if node in rows else PackedStringArray(["?", "?"])
		if not (shown.size() == 1 and wanted in shown[0] if wanted else shown.is_empty()):
			differences.append(
				'%s wants "%s", and has %s' % [_level.get_path_to(node), wanted, shown]
			)
	return differences


func _check_icons(nodes: Array[Node]) -> void:
	var rows := dock_rows()
	for node in nodes:
		var icon := rows[node].get_icon(0)
		check_equal(
			icon.resource_path.get_file(), node.get_class().to_snake_case() + ".svg", "icon"
		)
		check_equal(icon.get_width(), 16, "the icon's width")


## The nodes have neither run, nor left anything in the scene that would be saved.
func _check_untouched(network: VehicleNetwork) -> void:
	check_equal(network.get_stats().vehicles, 0, "vehicles that have joined")
	check_equal(network.get_time(), 0.0, "the network's time")
	var scene := PackedScene.new()
	scene.pack(_level)
	ResourceSaver.save(scene, "res://cases/saved.tscn")
	var text := FileAccess.get_file_as_string("res://cases/saved.tscn")
	check('type="VehicleNetwork"' in text, "the level is not saved")
	for trace: String in ["priority", "process_mode", "metadata/", "max_contacts", "visible"]:
		check(trace not in text, "the saved level has " + trace)


func _add(node: Node, parent: Node) -> Node:
	parent.add_child(node, true)
	node.owner = _level
	return node


func _body(parent: Node, body: PhysicsBody3D = RigidBody3D.new()) -> PhysicsBody3D:
	var shape := CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	_add(shape, _add(body, parent))
	return body


func _replica(warning: String, parent: Node) -> VehicleReplica:
	var replica: VehicleReplica = _add(VehicleReplica.new(), parent)
	_expected[replica] = warning
	return replica


func _car(warning: String, body: RigidBody3D = RigidBody3D.new()) -> VehicleReplica:
	return _replica(warning, _body(_level, body))


func _profile(warning: String) -> ReplicaProfile:
	var profile := ReplicaProfile.new()
	_car(warning).profile = profile
	return profile


func _control(warning: String, path: String) -> SyncedProperty:
	var replica := _car(warning)
	var variables := "var throttle := 0.0\nvar livery := ''\n@export_range(0, 6) var gear := 0"
	_script(replica.get_parent(), RIGID + variables)
	replica.controls = [_property(path)]
	return replica.controls[0]


func _property(path: String) -> SyncedProperty:
	var property := SyncedProperty.new()
	property.path = path
	return property


## The script is no tool, so it does not run.
func _script(node: Node, source: String) -> void:
	var script := GDScript.new()
	script.source_code = source
	script.reload()
	node.set_script(script)
