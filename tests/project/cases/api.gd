extends VehicleReplicaTest
## Compares what games can use with support/api.txt. A line that is released stays there for good.

const ENGINES = ["jolt"]
const INTERNAL = ["ReplicaGreeter", "SimulatedPeer", "VehicleTestsInternal", "VehicleTunerInternal"]
const SCRIPTS = ["vehicle_replica_test", "checks", "vehicle_replica_figures"]


func test_the_public_names_are_those_listed() -> void:
	var listed = FileAccess.get_file_as_string("res://support/api.txt").split("\n", false)
	var present = []
	for type in ClassDB.get_class_list():
		if ClassDB.class_get_api_type(type) == ClassDB.API_EXTENSION and type not in INTERNAL:
			present += describe_class(type)
	for file in SCRIPTS:
		present += describe_script(load("res://addons/vehicle_replica/test_kit/%s.gd" % file))
	for file in DirAccess.get_files_at("res://addons/vehicle_replica/presets"):
		present.append("preset " + file)
	for line in listed:
		check(line in present, "gone or changed, which breaks games: " + line)
	for line in present:
		check(line in listed, "new; add it to api.txt if it is to stay: " + line)


func describe_class(type):
	var lines = ["%s extends %s" % [type, ClassDB.get_parent_class(type)]]
	for constant in ClassDB.class_get_integer_constant_list(type, true):
		var value = ClassDB.class_get_integer_constant(type, constant)
		lines.append("%s const %s = %d" % [type, constant, value])
	var methods = ClassDB.class_get_method_list(type, true)
	var properties = ClassDB.class_get_property_list(type, true)
	return lines + describe(type, properties, methods, ClassDB.class_get_signal_list(type, true))


func describe_script(script):
	var type = script.get_global_name() if script.get_global_name() else "VehicleReplicaTest"
	var properties = script.get_script_property_list().filter(
		func(entry): return entry.name != "checks_made"
	)
	return describe(type, properties, script.get_script_method_list(), [])


func describe(type, properties, methods, signals):
	var lines = []
	var accessors = []
	for entry in properties:
		accessors += ["get_" + entry.name, "set_" + entry.name]
		if entry.type != TYPE_NIL and not entry.name.begins_with("_"):
			lines.append("%s var %s: %s" % [type, entry.name, type_of(entry)])
	for entry in methods:
		if entry.name[0] not in "_@" and entry.name not in accessors:
			lines.append("%s func %s -> %s" % [type, signature(entry), type_of(entry["return"])])
	for entry in signals:
		lines.append("%s signal %s" % [type, signature(entry)])
	return lines


func signature(entry):
	var types = entry.args.map(type_of)
	for index in entry.default_args.size():
		types[-1 - index] += "?"
	return "%s(%s)" % [entry.name, ", ".join(types)]


func type_of(entry):
	return str(entry.class_name) if entry.type == TYPE_OBJECT else type_string(entry.type)
