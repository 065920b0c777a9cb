@tool
extends RefCounted
## The [SyncedProperty] entries that a node's properties would make, with ranges from their hints.

const KitProps := preload("../test_kit/props.gd")

## The types that travel as numbers. A variable with no type is taken for one.
const NUMERIC: Array[int] = [
	TYPE_NIL,
	TYPE_BOOL,
	TYPE_INT,
	TYPE_FLOAT,
	TYPE_VECTOR2,
	TYPE_VECTOR3,
	TYPE_VECTOR4,
	TYPE_COLOR,
	TYPE_QUATERNION,
	TYPE_BASIS
]
const UNSENDABLE: Array[int] = [TYPE_OBJECT, TYPE_CALLABLE, TYPE_SIGNAL, TYPE_RID]
## What is sent of a body anyway.
const MOTION: Array[String] = [
	"position",
	"rotation",
	"quaternion",
	"basis",
	"transform",
	"linear_velocity",
	"angular_velocity"
]
## The range of a control that is an integer, a position or a scale, and has no hint.
const WIDE := 100.0


## The node that [param replica] moves, or null.
static func body_of(replica: VehicleReplica) -> Node3D:
	return replica.body if replica.body else replica.get_parent() as Node3D


## A [VehicleBody3D]'s steering, engine force and brake, with ranges that suit its mass.
static func built_in(body: Node3D) -> Array[SyncedProperty]:
	var none: Array[SyncedProperty] = []
	return KitProps.controls((body as VehicleBody3D).mass) if body is VehicleBody3D else none


## Those of [param offers] whose paths are in neither of [param replica]'s lists.
static func unlisted(
	offers: Array[SyncedProperty], replica: VehicleReplica
) -> Array[SyncedProperty]:
	var paths: Array[String] = []
	for listed: SyncedProperty in replica.controls + replica.synced_properties:
		if listed:
			paths.append(listed.path)
	return offers.filter(func(offer: SyncedProperty) -> bool: return offer.path not in paths)


## One for each property of [param node] that can be sent, its script's first.
static func of(node: Node, body: Node3D, is_control: bool) -> Array[SyncedProperty]:
	var prefix := "" if node == body else "%s:" % body.get_path_to(node)
	var script: Script = node.get_script()
	var offers: Dictionary[String, SyncedProperty] = {}
	# In the editor, a node has only the exported ones of its script's variables.
	for entry: Dictionary in script.get_script_property_list() if script else []:
		if entry.usage & PROPERTY_USAGE_SCRIPT_VARIABLE and entry.type not in UNSENDABLE:
			offers[entry.name] = _offer(prefix, entry, is_control)
	for control in built_in(body if node == body else null):
		offers[control.path] = control
	var common := ClassDB.class_get_property_list(&"Node").map(_name_of)
	for entry in node.get_property_list():
		var is_plain: bool = entry.type != TYPE_NIL and entry.type not in UNSENDABLE
		var is_motion: bool = node == body and (entry.name in MOTION or entry.name == "velocity")
		if (
			entry.usage & PROPERTY_USAGE_EDITOR
			and is_plain
			and not (is_motion or entry.name in common)
		):
			offers.get_or_add(entry.name, _offer(prefix, entry, is_control))
	return offers.values()


static func _name_of(entry: Dictionary) -> String:
	return entry.name


static func _offer(prefix: String, entry: Dictionary, is_control: bool) -> SyncedProperty:
	var offer := SyncedProperty.new()
	offer.path = prefix + entry.name
	offer.resource_name = offer.path
	offer.reliable = entry.type not in NUMERIC
	if entry.type in [TYPE_QUATERNION, TYPE_BASIS] or entry.name == "rotation":
		offer.interpolation = SyncedProperty.INTERPOLATION_ROTATION
	elif entry.hint == PROPERTY_HINT_RANGE:
		_take_range(offer, entry.hint_string)
	elif is_control and (entry.type == TYPE_INT or entry.name in ["position", "scale"]):
		offer.min_value = -WIDE
		offer.max_value = WIDE
	elif entry.type == TYPE_BOOL:
		offer.min_value = 0.0
	if entry.type == TYPE_INT:
		offer.precision = 1.0
	return offer


## [param hint] is "min,max", perhaps with a step and words after that.
static func _take_range(offer: SyncedProperty, hint: String) -> void:
	var parts := hint.split(",")
	var unit := deg_to_rad(1.0) if "radians" in hint else 1.0
	offer.min_value = parts[0].to_float() * unit
	offer.max_value = parts[1].to_float() * unit
	var step := parts[2].to_float() * unit if parts.size() > 2 else 0.0
	offer.precision = maxf(
		step if step > 0.0 else (offer.max_value - offer.min_value) / 1000.0, 1e-4
	)
