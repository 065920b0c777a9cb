extends RefCounted
## One control of a vehicle, or one component of it.

const BOOST_WORDS: Array[String] = ["boost", "nitro", "turbo", "afterburn", "sprint"]

## As in [member SyncedProperty.path].
var label: String
var least: float
var most: float
## Whether it is a gear lever: an integer that is called so, with more than one step forwards.
var is_gear := false

var _node: NodePath
var _property: NodePath
var _is_switch := false
## How many more times its range may be widened.
var _widenings := 0


func _init(path: String, from: float, to: float, component: String = "") -> void:
	label = path + component
	least = from
	most = to
	_node = path.get_slice(":", 0) if ":" in path and not path.begins_with(":") else "."
	_property = label.substr(path.find(":") + 1)


## The controls of [param replica] that could be a throttle, a brake or a steering wheel.
static func list(replica: VehicleReplica, body: PhysicsBody3D) -> Array:
	if replica.controls.is_empty() and body is VehicleBody3D:
		return _built_in(body as VehicleBody3D)
	var levers := []
	for control in replica.controls:
		if not control:
			continue
		var whole := new(control.path, control.min_value, control.max_value)
		var owner := body.get_node_or_null(whole._node)
		var value: Variant = owner.get_indexed(whole._property) if owner else null
		match typeof(value):
			TYPE_FLOAT, TYPE_INT:
				whole.is_gear = (
					value is int and whole.most >= 2.0 and "gear" in whole.label.to_lower()
				)
				levers.append(whole)
			TYPE_BOOL:
				whole._is_switch = true
				whole.least = 0.0
				whole.most = 1.0
				levers.append(whole)
			TYPE_VECTOR2, TYPE_VECTOR3:
				for component: String in [":x", ":y", ":z"].slice(0, 2 + int(value is Vector3)):
					levers.append(new(control.path, whole.least, whole.most, component))
	return levers


## Sets it to [param share] of its largest value, as far as its range allows.
func pull(body: PhysicsBody3D, share: float) -> void:
	var value: Variant = clampf(share * most, minf(least, most), maxf(least, most))
	if _is_switch:
		value = share >= 0.5
	elif is_gear:
		value = roundi(value)
	body.get_node(_node).set_indexed(_property, value)


## How unlike a boost it is, from 0 to 3. That pushes too, but is a switch or is called so.
func pedal_likeness() -> int:
	var is_named := func(word: String) -> bool: return label.containsn(word)
	return 2 * int(not BOOST_WORDS.any(is_named)) + int(not _is_switch)


## Widens a range that was only guessed, as for a car with much drag. Returns whether it has.
func strengthen() -> bool:
	if _widenings == 0:
		return false
	_widenings -= 1
	least *= 3.0
	most *= 3.0
	return true


## Makes a throttle drive the other way.
func reverse() -> void:
	var old := most
	most = least
	least = old


## These have no range, so they get that of a road car: 3.5 m/s² of thrust and 7 of braking.
static func _built_in(body: VehicleBody3D) -> Array:
	var wheels := body.find_children("*", "VehicleWheel3D", false, false)
	var driven := wheels.filter(func(wheel: VehicleWheel3D) -> bool: return wheel.use_as_traction)
	var force := 3.5 * body.mass / maxi(driven.size(), 1)
	var impulse := 7.0 * body.mass / Engine.physics_ticks_per_second / maxi(wheels.size(), 1)
	var engine := new("engine_force", -force, force)
	engine._widenings = 4
	return [engine, new("steering", -0.5, 0.5), new("brake", 0.0, impulse)]
