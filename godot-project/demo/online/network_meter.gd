extends Node
## The readout of a network game, from the addon's own statistics.

const TEXT := "Vehicles  %d\nRound trip  %d ms\nSending  %d B/s\nReceiving  %d B/s"

var _network: VehicleNetwork
## The bytes sent and received: so far, and in the last second.
var _totals: Array[int] = [0, 0]
var _rates: Array[int] = [0, 0]


func _init(network: VehicleNetwork) -> void:
	_network = network


func _physics_process(_delta: float) -> void:
	if Engine.get_physics_frames() % Engine.physics_ticks_per_second == 0:
		var stats := _network.get_stats()
		_rates = [stats.bytes_sent - _totals[0], stats.bytes_received - _totals[1]]
		_totals = [stats.bytes_sent, stats.bytes_received]


func describe() -> String:
	var stats := _network.get_stats()
	return TEXT % [stats.vehicles, roundi(stats.round_trip * 1000.0), _rates[0], _rates[1]]
