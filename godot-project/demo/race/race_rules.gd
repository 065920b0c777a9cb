extends "../contest/rules.gd"
## Laps, positions and the finish, from [ReplicaGate]s round the track.
##
## Gates are numbered on through the race: 0 is the line just after the start, and each further
## multiple of [constant GATES] ends a lap.

const Circuit := preload("res://addons/vehicle_replica/test_kit/circuit.gd")
const Props := preload("res://addons/vehicle_replica/test_kit/props.gd")
const Races := preload("res://addons/vehicle_replica/test_kit/races.gd")

## How far along the track the line is, in metres.
const LINE := 34.0
## How many gates a lap has. Positions change at each.
const GATES := 12
const GATE_SIZE := Vector2(26.0, 16.0)
## From the winner's finish to the next race, in seconds.
const RESULTS_TIME := 10.0
## How far aside a reset puts a car, in metres: clear of the pack.
const RESET_LANE := 6.0

var circuit: Circuit
var laps := 3
## For each car: the number of the last gate that it has passed, the world time of that, and the
## seconds since the first car was there.
var progress := PackedInt32Array()
var passed_at := PackedFloat64Array()
var gaps := PackedFloat64Array()
## For each car, the world time at which it began its present lap.
var lap_starts := PackedFloat64Array()
## The world time of the winner's finish.
var finish_time := INF
## The best lap of all races so far: its seconds, its car and the world time of its beginning.
var best_lap := INF
var best_lap_car := -1
var best_lap_start := 0.0

var _grid: Array[Transform3D] = []
## When the first car passed each gate, by its number.
var _first_at: Dictionary[int, float] = {}
## For each car, the number of the gate at which its present lap began.
var _lap_gates := PackedInt32Array()


func _init(peers_network: VehicleNetwork, peers_cars: Array[VehicleReplica], pack: Races) -> void:
	super(peers_network, peers_cars)
	circuit = pack.circuit
	for actor in pack.actors:
		_grid.append(actor.start)
	for index in GATES:
		var gate := ReplicaGate.new()
		gate.name = "Gate%d" % index
		gate.size = GATE_SIZE
		# A gate times a car's middle, so it stands half a car before the line that the nose meets.
		var along := LINE - Props.CAR_SIZE.z / 2.0 + circuit.length * index / GATES
		gate.transform = circuit.pose(along, 0.0)
		gate.crossed.connect(_on_crossed.bind(index))
		add_child(gate)
	for numbers: PackedInt32Array in [progress, _lap_gates]:
		numbers.resize(cars.size())
	for times: PackedFloat64Array in [passed_at, gaps, lap_starts]:
		times.resize(cars.size())
	_clear()


## The cars' indices, from the leader to the last.
func order() -> Array[int]:
	var indices: Array[int] = []
	indices.assign(range(cars.size()))
	indices.sort_custom(_is_ahead)
	return indices


## The lap that a car is on, from 1.
func lap_of(car: int) -> int:
	return clampi(floori(float(progress[car]) / GATES) + 1, 1, laps)


func has_finished(car: int) -> bool:
	return progress[car] >= laps * GATES


func _shared_properties() -> Array[StringName]:
	var own: Array[StringName] = [&"laps", &"progress", &"passed_at", &"gaps", &"lap_starts"]
	own.append_array([&"finish_time", &"best_lap", &"best_lap_car", &"best_lap_start"])
	return super() + own


func _line_up() -> void:
	_clear()
	for car in cars.size():
		cars[car].teleport(_grid[car])


func _referee(_delta: float) -> void:
	if now() > finish_time + RESULTS_TIME:
		start_round()


## On the track, where the car has got to.
func _reset_place(index: int) -> Transform3D:
	return circuit.pose(circuit.place(body(index).global_position).x, RESET_LANE)


func _clear() -> void:
	finish_time = INF
	_first_at.clear()
	progress.fill(-1)
	passed_at.fill(0.0)
	gaps.fill(0.0)
	lap_starts.fill(INF)
	_lap_gates.fill(-1)


func _on_crossed(replica: VehicleReplica, time: float, forwards: bool, gate: int) -> void:
	var car := cars.find(replica)
	# Crossings are reported late, so one may still come from the race before.
	if not multiplayer.is_server() or time < start_time or has_finished(car):
		return
	# The nearest number that this gate can have, as a reset may have put the car past another.
	var number := progress[car] + roundi(wrapf(gate - progress[car], -GATES / 2.0, GATES / 2.0))
	progress[car] = number if forwards else number - 1
	if forwards:
		passed_at[car] = time
		gaps[car] = time - _first_at.get_or_add(number, time)
		if gate == 0 and number > _lap_gates[car]:
			_begin_lap(car, number, time)
		if has_finished(car):
			finish_time = minf(finish_time, time)
	_publish()


func _begin_lap(car: int, number: int, time: float) -> void:
	if number == _lap_gates[car] + GATES and time - lap_starts[car] < best_lap:
		best_lap = time - lap_starts[car]
		best_lap_car = car
		best_lap_start = lap_starts[car]
	_lap_gates[car] = number
	lap_starts[car] = time


func _is_ahead(one: int, other: int) -> bool:
	if progress[one] != progress[other]:
		return progress[one] > progress[other]
	if passed_at[one] != passed_at[other]:
		return passed_at[one] < passed_at[other]
	# On the grid, the last car of the list is at the front.
	return one > other
