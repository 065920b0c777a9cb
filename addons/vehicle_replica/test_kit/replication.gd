extends RefCounted
## A way of replicating a body: this addon with some profile, or something to compare it with.

const PRESETS := "res://addons/vehicle_replica/presets/%s.tres"

## One of:
## [br]- "default": the addon, with the preset that suits each vehicle;
## [br]- "no_hand_over": the same with the hand-over off;
## [br]- "interpolation": the addon set to draw at the lag plus 100 ms, with no hand-over;
## [br]- "synchronizer": Godot's [MultiplayerSynchronizer], at every frame;
## [br]- "none": no replication at all;
## [br]- the name of a preset.
var method: String
## Profile values that replace the preset's.
var overrides: Dictionary[String, Variant] = {}


func _init(method_name: String = "default") -> void:
	method = method_name


## Adds to [param body] the node that replicates it, called "Replica".
func equip(body: Node3D, preset: String = "car") -> void:
	if method == "none":
		return
	var node: Node
	if method == "synchronizer":
		node = _synchronizer()
	else:
		var replica := VehicleReplica.new()
		replica.profile = _profile(preset)
		node = replica
	node.name = "Replica"
	body.add_child(node)


func _profile(preset: String) -> ReplicaProfile:
	var is_preset := method not in ["default", "no_hand_over", "interpolation"]
	var profile: ReplicaProfile = load(PRESETS % (method if is_preset else preset)).duplicate()
	profile.hand_over_enabled = method not in ["no_hand_over", "interpolation"]
	if method == "interpolation":
		profile.offset_lag_share = 1.0
		profile.offset_extra = 0.1
		profile.offset_max = 1.0
		profile.offset_collision_cut = 0.0
	for key in overrides:
		profile.set(key, overrides[key])
	return profile


func _synchronizer() -> MultiplayerSynchronizer:
	var config := SceneReplicationConfig.new()
	for property: String in ["position", "rotation", "linear_velocity", "angular_velocity"]:
		config.add_property(".:" + property)
	var synchronizer := MultiplayerSynchronizer.new()
	synchronizer.replication_config = config
	return synchronizer
