extends RefCounted
## What the user has set. It outlives the activities, which apply it whenever it changes.

signal changed

const Stage := preload("res://addons/vehicle_replica/test_kit/stage.gd")

## By this a host knows the user again, and gives them back their car in a race.
var player_key := OS.get_entropy(16).hex_encode()
var round_trip_ms := 100.0:
	set(value):
		round_trip_ms = value
		changed.emit()
## The share by which each one-way delay varies up and down.
var jitter := 0.1:
	set(value):
		jitter = value
		changed.emit()
## The share of packets that is lost.
var loss := 0.02:
	set(value):
		loss = value
		changed.emit()
## Every client's way to the internet, as one of [SimulatedLink]'s constants.
var line := SimulatedLink.LINE_WIRED:
	set(value):
		line = value
		changed.emit()
var hand_over := true:
	set(value):
		hand_over = value
		changed.emit()
var server_authority := false:
	set(value):
		server_authority = value
		changed.emit()
## Whether the race's cars are moved by Godot's [MultiplayerSynchronizer] instead of the addon.
var synchronizer := false:
	set(value):
		synchronizer = value
		changed.emit()
var trajectories := false:
	set(value):
		trajectories = value
		changed.emit()


func apply_to_network(network: VehicleNetwork) -> void:
	network.show_trajectories = trajectories


func apply_to_stage(stage: Stage) -> void:
	stage.link.round_trip_ms = round_trip_ms
	stage.link.jitter = jitter
	stage.link.loss = loss
	stage.line = line
	for peer: Stage.KitPeer in stage.peers.values():
		apply_to_network(peer.network)


func apply_to_replica(replica: VehicleReplica) -> void:
	replica.authority_mode = VehicleReplica.SERVER if server_authority else VehicleReplica.DRIVER


func apply_to_profile(profile: ReplicaProfile) -> void:
	profile.hand_over_enabled = hand_over
