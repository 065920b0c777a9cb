extends Node3D
## The game that the host has picked, on one peer of a real network.

## There is a new line of text for the user.
signal told(text: String)
## The screen has a new colour or overlay.
signal screen_changed

const Screen := preload("../screen.gd")
const Settings := preload("../settings.gd")

## Set these before the level enters the tree. A dedicated server has no screen, and no player.
var network: VehicleNetwork
var settings: Settings
var screen: Screen

var _profile := ReplicaProfile.new()


func _enter_tree() -> void:
	settings.changed.connect(_apply_settings)
	settings.apply_to_profile(_profile)


## Override this to start the game. It runs on the host, once the level has been spawned.
func begin() -> void:
	pass


## Override this to list the replicas of the cars.
func _replicas() -> Array[VehicleReplica]:
	return []


## Keeps a new car to the user's settings.
func _adopt(replica: VehicleReplica) -> void:
	replica.profile = _profile
	settings.apply_to_replica(replica)


func _apply_settings() -> void:
	settings.apply_to_profile(_profile)
	for replica in _replicas():
		settings.apply_to_replica(replica)
