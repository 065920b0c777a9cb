extends RefCounted
## A [ReplicaProfile] as numbers by name, which is how the search knows it.


static func read(profile: ReplicaProfile) -> Dictionary[String, float]:
	var values: Dictionary[String, float] = {}
	for property in ClassDB.class_get_property_list("ReplicaProfile", true):
		if property.type in [TYPE_BOOL, TYPE_INT, TYPE_FLOAT]:
			values[property.name] = float(profile.get(property.name))
	return values


static func build(values: Dictionary) -> ReplicaProfile:
	var profile := ReplicaProfile.new()
	for key: String in values:
		profile.set(key, type_convert(values[key], typeof(profile.get(key))))
	return profile
