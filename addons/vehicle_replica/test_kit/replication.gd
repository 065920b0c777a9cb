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
## Replaces the preset, or the profile that a game's own vehicle has.
var profile: ReplicaProfile
## Profile values that replace the preset's.
var overrides: Dictionary[String, Variant] = {}


func _init(method_name: String = "default") -> void:
	method = method_name


## Whether a body gets a [VehicleReplica].
func uses_addon() -> bool:
	return method not in ["none", "synchronizer"]


## Adds to [param body] the node that replicates it, called "Replica".
func equip(body: Node3D, preset: String = "car") -> void:
	if method == "none":
		return
	var node: Node
	if method == "synchronizer":
		node = _synchronizer()
	else:
		var replica := VehicleReplica.new()
		replica.profile = _profile(load(PRESETS % preset))
		node = replica
	node.name = "Replica"
	body.add_child(node)


## Gives this method's profile to the [param replica] of a game's own vehicle.
func adjust(replica: VehicleReplica) -> void:
	assert(uses_addon(), "A game's own vehicle keeps its VehicleReplica.")
	replica.profile = _profile(replica.profile if replica.profile else ReplicaProfile.new())


func _profile(usual: ReplicaProfile) -> ReplicaProfile:
	if method not in ["default", "no_hand_over", "interpolation"]:
		usual = load(PRESETS % method)
	var made: ReplicaProfile = (profile if profile else usual).duplicate()
	if method in ["no_hand_over", "interpolation"]:
		made.hand_over_enabled = false
	if method == "interpolation":
		made.offset_lag_share = 1.0
		made.offset_extra = 0.1
		made.offset_max = 1.0
		made.offset_collision_cut = 0.0
	for key in overrides:
		made.set(key, overrides[key])
	return made


func _synchronizer() -> MultiplayerSynchronizer:
	var config := SceneReplicationConfig.new()
	for property: String in ["position", "rotation", "linear_velocity", "angular_velocity"]:
		config.add_property(".:" + property)
	var synchronizer := MultiplayerSynchronizer.new()
	synchronizer.replication_config = config
	return synchronizer
