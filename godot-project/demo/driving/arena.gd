extends RefCounted
## The round arena of the free drive, centred on the origin.

const Footprint := preload("res://addons/vehicle_replica/test_kit/footprint.gd")
const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")

const RADIUS := 55.0
const SEGMENTS := 32
const BARRIER_HEIGHT := 1.4
const BARRIER_DEPTH := 2.0
const HIGHEST_RESET := 5.0


## The ring of barriers, as a scenario's scenery.
static func barriers() -> Array[Callable]:
	var builders: Array[Callable] = []
	var length := 2.0 * (RADIUS + BARRIER_DEPTH) * tan(PI / SEGMENTS)
	var size := Vector3(length, BARRIER_HEIGHT, BARRIER_DEPTH)
	var first := Transform3D(Basis(), Vector3(0, size.y / 2.0, RADIUS + size.z / 2.0))
	for index in SEGMENTS:
		builders.append(Props.block.bind(size, first.rotated(Vector3.UP, TAU * index / SEGMENTS)))
	return builders


static func contains(point: Vector3) -> bool:
	return Footprint.flat(point).length() < RADIUS


## The host's [member VehicleNetwork.teleport_validator]: a reset may cross the whole arena.
static func allows_reset(_peer: int, _replica: VehicleReplica, to: Transform3D) -> bool:
	return contains(to.origin) and to.origin.y > 0.0 and to.origin.y < HIGHEST_RESET
