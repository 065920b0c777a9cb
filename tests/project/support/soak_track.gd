extends Node3D
## A round track on one peer, with a car for each player. Its gates reach from near the middle to
## far outside, so that a car meets them in turn wherever it strays.

## A gate has told of a crossing, as [car, gate, time, forwards].
signal crossed(crossing)

const Game = preload("game.gd")
const Props = preload("res://addons/vehicle_replica/test_kit/props.gd")

const GATES = 16
const INNER_LANE = 55.0
const LANE_WIDTH = 7.0

var cars = []


## `drivers` has a peer for each car.
func _init(drivers, is_served):
	name = "Track"
	for index in GATES:
		var gate = ReplicaGate.new()
		gate.name = "Gate%d" % index
		gate.size = Vector2(900.0, 200.0)
		gate.transform = place(index, 452.0)
		gate.crossed.connect(_on_crossed.bind(index))
		add_child(gate)
	for index in drivers.size():
		var car = Props.racer()
		var node = VehicleReplica.new()
		car.name = "Car%d" % index
		car.transform = Props.standing(Vector2(index * 6.0, -300.0), 0.0)
		node.name = "Replica"
		car.add_child(node)
		car.set_multiplayer_authority(drivers[index])
		if is_served:
			Game.serve(node)
		add_child(car)
		cars.append(car)


## On the ground, `gates` gates round the track and at `radius` from its middle, facing the way to
## drive.
static func place(gates, radius):
	var turn = Basis(Vector3.UP, -gates * TAU / GATES)
	return Transform3D(turn, turn * Vector3.RIGHT * radius)


## How many gates round the track a point is.
static func gates_round(point):
	return fposmod(atan2(point.z, point.x), TAU) * GATES / TAU


static func slot(index):
	return place(0.5, INNER_LANE + index * LANE_WIDTH).translated(Vector3.UP * 0.76)


## Steers car `index` along its lane at `speed`.
func drive(index, speed):
	var car = cars[index]
	var aim = place(gates_round(car.position) + 0.7, INNER_LANE + index * LANE_WIDTH).origin
	var way = car.to_local(aim)
	car.steering = clampf(atan2(way.x, way.z) * 0.4, -0.3, 0.3)
	car.engine_force = 1500.0 if car.linear_velocity.length() < speed else 0.0


func _on_crossed(replica, time, forwards, gate):
	crossed.emit([cars.find(replica.get_parent()), gate, time, forwards])
