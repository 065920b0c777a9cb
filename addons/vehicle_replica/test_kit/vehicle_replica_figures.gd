class_name VehicleReplicaFigures
extends RefCounted
## What a [VehicleReplicaTest] has measured, from the bodies' transforms on every peer.
##
## Each is the worst among the vehicles and the peers. What was not measured is NaN, which passes
## no check.

## The mean distance from a replica to the real vehicle at the same instant, in metres.
var gap := NAN
## The largest such distance.
var worst_gap := NAN
## Under server authority: the mean distance from a driver's own vehicle to the server's at the same
## tick, in metres.
var prediction_gap := NAN
## How unevenly a replica moves: the 99th percentile of the change, from tick to tick, of its
## velocity relative to the real vehicle, in metres a second.
var ripple := NAN
## The mean rotation between the two, in degrees.
var angle := NAN
## How much faster than the real vehicle a replica moves sideways, in metres a second. Each speed
## is the 99th percentile.
var slide := NAN
## A replica's mean yaw rate, as a multiple of the real vehicle's.
var turning := NAN
## The mean change of a replica's yaw rate from tick to tick, as a multiple of the real vehicle's.
var wag := NAN
## After a crash, a duel or a race: how much deeper than offline the boxes around two vehicles get
## into each other on any peer, in metres. Trailers are left out.
var overlap := NAN
## What a driver's peer sends, without the transport's headers.
var bytes_per_second := NAN
## After a crash: how far a vehicle is, one second after the impact, from where the same crash
## leaves it offline, in metres.
var outcome_error := NAN
## After a crash: the largest gap in the 1.5 s after the impact, in metres.
var disagreement := NAN
## After a crash: the share by which the kinetic energy exceeds the offline crash's.
var energy_gain := NAN
## After a race: how many more vehicles spun or tipped over than in the same race offline. After a
## duel: how many more were thrown off their line, which is negative if fewer were.
var spins := NAN
## How often a replica had to be put in its place by a jump, over all vehicles and peers.
var teleports := NAN
## The mean distance of a client's world time from the true time, in seconds. Under server
## authority it includes the time by which the client runs ahead.
var clock_error := NAN


func _to_string() -> String:
	var parts := PackedStringArray()
	for property in get_property_list():
		if property.type == TYPE_FLOAT and not is_nan(get(property.name)):
			parts.append("%s %.3f" % [property.name, get(property.name)])
	return ", ".join(parts)
