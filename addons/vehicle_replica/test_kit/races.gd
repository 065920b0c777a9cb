extends "scenario.gd"
## A pack race: drivers, each on a peer of their own, lap a circuit door to door in two lanes. A
## seed varies the masses, the drivers' speeds, their styles and how they weave.

const KitCircuit := preload("circuit.gd")
const KitRacing := preload("racing.gd")

const CARS := 6
## Seconds on the grid, in which the replicas take their places.
const COUNTDOWN := 1.5
const RACING_TIME := 30.0
## How far aside the two lanes lie, and how far a driver weaves about one, in metres.
const LANES: Array[float] = [-1.0, 1.2]
const WEAVE := 0.45
## From one row of the grid to the next, in metres.
const ROW_SPACING := 5.4
## Each row wants to go this much faster than the one before it, in m/s, which keeps a pack.
const ROW_HASTE := 0.25
## A game's own vehicle may have little grip, so its bends are this much wider for its speed.
const OWN_ROOM := 1.2

var circuit: KitCircuit
## The factor on the circuit's speeds.
var pace := 1.0

var _random := RandomNumberGenerator.new()
## The factor on distances between the vehicles along the track.
var _length_scale := 1.0


## [param kind] is one of the circuit's KINDS. With [param vehicle], that takes the place of each
## racer, on a track to suit its size, and at [param effort] times the pace that it can hold.
static func scenario(
	kind: String = "oval",
	race_seed: int = 0,
	cars: int = CARS,
	vehicle: KitVehicle = null,
	effort: float = 0.75
) -> RefCounted:
	var race := new()
	race._random.seed = hash([kind, race_seed])
	if vehicle:
		race.pace = vehicle.pace * effort
		race._length_scale = vehicle.scale().z
		var room := maxf(vehicle.pace * vehicle.pace * OWN_ROOM, vehicle.scale().z * 0.6)
		race.circuit = KitCircuit.new(kind, room, vehicle.scale().x)
	else:
		race.circuit = KitCircuit.new(kind)
	race.has_ground = false
	race.scenery.append(race.circuit.body)
	race.duration = COUNTDOWN + RACING_TIME
	for slot in cars:
		race._add_racer(slot, cars, vehicle)
	return race


func _add_racer(slot: int, cars: int, vehicle: KitVehicle) -> void:
	var actor := add_actor(vehicle)
	actor.authority = slot + 1
	var row := floori(slot / 2.0)
	var lane := LANES[slot % 2] * circuit.width_scale
	var along := (ceilf(cars / 2.0) - row + 2.0) * ROW_SPACING * _length_scale
	if not vehicle:
		actor.mass = KitProps.CAR_MASS * _random.randf_range(0.75, 1.25)
		actor.build = KitProps.racer.bind(actor.mass)
	actor.start = circuit.pose(along, lane) * actor.standing(Vector2.ZERO, 0.0)
	var haste := (row + _random.randf_range(-0.2, 0.2)) * ROW_HASTE
	var weave := Vector2(_random.randf_range(0.7, 0.9), _random.randf_range(0.0, TAU))
	actor.drive = _drive.bind(KitRacing.new(vehicle, _random.randi()), lane, haste, weave)


## [param weave] is the rate and the phase of the driver's weaving.
func _drive(
	body: PhysicsBody3D, time: float, racing: KitRacing, lane: float, haste: float, weave: Vector2
) -> void:
	var along := circuit.place(racing.pose_of(body).origin).x
	var aside := lane + WEAVE * circuit.width_scale * sin(time * weave.x + weave.y)
	var speed := (circuit.speed_at(along) + haste) * pace if time > COUNTDOWN else 0.0
	racing.head_for(body, circuit.point(along + racing.reach(body), aside), speed)
