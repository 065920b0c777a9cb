extends Node
## What the scene tests and the benchmark measure of traffic.

const CAR = preload("res://addons/vehicle_replica/starter/car.tscn")
const Drives = preload("res://addons/vehicle_replica/test_kit/drives.gd")
const FollowFigures = preload("res://addons/vehicle_replica/test_kit/follow_figures.gd")
const Props = preload("res://addons/vehicle_replica/test_kit/props.gd")
const Replication = preload("res://addons/vehicle_replica/test_kit/replication.gd")
const Run = preload("res://addons/vehicle_replica/test_kit/run.gd")
const Scenario = preload("res://addons/vehicle_replica/test_kit/scenario.gd")
const Stage = preload("res://addons/vehicle_replica/test_kit/stage.gd")

var round_trip_ms = 250.0
var loss = 0.02
var run_seed = 1
var car = CAR
## Whether the host simulates the players' cars.
var is_served = false
## What each player holds its speed at. With NaN, it leaves its controls be.
var speeds = []


## A loop around `area`, on the ground, with corners of 15 m.
static func block(area, density):
	var lane = TrafficLane.new()
	lane.curve = Curve3D.new()
	lane.curve.closed = true
	var corner = Vector3(area.position.x, 0, area.position.y)
	var way = Vector3.BACK
	for length in [area.size.y, area.size.x, area.size.y, area.size.x]:
		lane.curve.add_point(corner + way * 15.0, -way * 8.3)
		lane.curve.add_point(corner + way * (length - 15.0), Vector3.ZERO, way * 8.3)
		corner += way * length
		way = Vector3(way.z, 0, -way.x)
	lane.density = density
	lane.vehicle_scenes.assign([CAR])
	return lane


## A long loop whose near side runs along +Z at x = 0, and if `is_crossed` another across it.
func traffic(is_crossed = true):
	var node = VehicleTraffic.new()
	node.name = "Traffic"
	node.seed = run_seed
	node.add_child(block(Rect2(0, -300, 150, 600), 12.0))
	if is_crossed:
		node.add_child(block(Rect2(12, -40, 200, 80), 12.0))
	for lane in node.get_children():
		lane.vehicle_scenes.assign([car])
	return node


## Started, on peers 1 to 3, each with a camera. A player is [peer, place, heading, speed].
func start(players, is_crossed = true):
	var scenario = Scenario.new()
	scenario.scenery.assign([traffic.bind(is_crossed), func(): return Camera3D.new()])
	speeds = players.map(func(player): return player[3])
	for index in players.size():
		var actor = scenario.add_actor()
		actor.authority = players[index][0]
		actor.served = is_served
		actor.start = Props.standing(players[index][1], players[index][2])
		actor.start_velocity = actor.start.basis.z * speeds[index]
		actor.drive = func(body, _time):
			if not is_nan(speeds[index]):
				Drives.hold_speed(body, speeds[index])
	var run = Run.new(scenario, Replication.new(), round_trip_ms, run_seed)
	run.spectators.assign([2, 3])
	run.stage.link.loss = loss
	run.warm_up = 3.0
	add_child(run)
	await run.start()
	return run


static func on(run, peer):
	return run.stage.peers[peer].get_node("Traffic")


static func bodies(node):
	return node.get_children().filter(func(child): return child is RigidBody3D)


## The cars in the last frame's picture: instances in batches, and visible bodies.
static func drawn(node):
	var count = 0
	for child in node.get_children(true):
		if child is MultiMeshInstance3D and child.visible:
			count += child.multimesh.visible_instance_count
		elif child is RigidBody3D and child.visible:
			# One that waits for its first pose is neither drawn nor solid.
			count += int(PhysicsServer3D.body_get_collision_layer(child.get_rid()) != 0)
	return count


## Two players pass the traffic from opposite ends, and so reach the middle's cars at once.
func passing(duration):
	var run = await start([[2, Vector2(-8, -200), 0.0, 25.0], [3, Vector2(-14, 200), PI, 25.0]])
	await run.stage.run_for(2.0)
	var total = on(run, 1).get_flow(0.0).size()
	var result = {"step": 0.0, "miscounted": 0, "changed": 0, "rejoined": 0}
	var past = {1: [], 2: [], 3: []}
	var before = []
	for _tick in duration * 60:
		await get_tree().physics_frame
		for peer in past:
			past[peer] = [on(run, peer).get_cars()] + past[peer].slice(0, 2)
			result.miscounted += int(drawn(on(run, peer)) != total or past[peer][0].size() != total)
			result.step = maxf(result.step, _largest_step(past[peer]))
		var now = bodies(on(run, 1)).map(func(body): return body.name)
		result.changed += now.filter(func(it): return it not in before).size()
		result.rejoined += before.filter(func(it): return it not in now).size()
		before = now
	run.free()
	return result


## A player at 30 m/s drives into a car from behind, from the side or head-on, by the seed.
func crash():
	var run = await start([[2, Vector2(-600, 0), 0.0, 0.0]], false)
	await run.stage.run_for(1.5)
	var place = aim(run, 4.0)
	var heading = Basis(Vector3.UP, [0.15, PI / 2.0, PI - 0.25, 0.7][run_seed % 4])
	speeds[0] = 30.0
	var start_at = place - heading.z * 120.0
	run.replica(0, 1).teleport(Transform3D(heading, start_at), heading.z * 30.0)
	var hits = {}
	for peer in [1, 2, 3]:
		run.replica(0, peer).collided.connect(
			func(other, _place, _normal, _speed): hits.get_or_add(peer, other.name)
		)
	var cars = on(run, 1).get_flow(run.stage.peers[1].network.get_time() + 4.0)
	var target = cars.keys().filter(func(id): return cars[id].origin == place)[0]
	while hits.is_empty() and run.elapsed() < 8.0:
		await get_tree().physics_frame
		_chase(run.body(0), on(run, 2).get_body(target))
	speeds[0] = NAN
	var worst = 0.0
	for _tick in 90 if hits else 0:
		await get_tree().physics_frame
		for path in ["Vehicle0", "Traffic/" + hits.values()[0]]:
			var all = [1, 2, 3].map(func(peer): return run.stage.peers[peer].get_node(path))
			var real = all[all[0].get_multiplayer_authority() - 1]
			for body in all:
				var early = world_time(run, body) - world_time(run, real)
				var same_instant = real.global_position + real.linear_velocity * early
				worst = maxf(worst, body.global_position.distance_to(same_instant))
	var result = {"crashed": not hits.is_empty()}
	if hits:
		var struck = on(run, 2).get_node(str(hits.values()[0]))
		result.merge({"unseen": 3 - hits.size(), "disagreement": worst})
		result.elsewhere = struck.get_multiplayer_authority() != 2
	run.free()
	return result


func world_time(run, body):
	return run.stage.peers[body.multiplayer.get_unique_id()].network.get_world_time()


## Where a car will be on the near side in `seconds`.
func aim(run, seconds):
	var cars = on(run, 1).get_flow(run.stage.peers[1].network.get_time() + seconds).values()
	var places = cars.map(func(car): return car.origin)
	places.sort_custom(func(one, two): return one.length() < two.length())
	return places.filter(func(place): return absf(place.x) < 1.0)[0]


## The largest distance between the cars of the host and of a peer that joins `seconds` late, at the
## same shared time. It is infinite if they are not the same cars.
func late_joiner(seconds):
	var stage = Stage.new(round_trip_ms, run_seed)
	add_child(stage)
	var worlds = []
	for peer in [1, 2]:
		worlds.append(traffic())
		worlds[-1].get_child(1).curve.closed = false
		stage.add_peer(peer).add_child(worlds[-1])
		await stage.run_for(seconds if peer == 1 else 5.0)
	await get_tree().process_frame
	var shown = worlds[1].get_cars()
	var real = worlds[0].get_flow(stage.peers[2].network.get_world_time() - _since_tick())
	var now = worlds[0].get_cars()
	var result = {"apart": furthest(shown, real), "same_instant": furthest(shown, now)}
	stage.free()
	return result


## The bot brakes for the player, so the player steers after it until half a second before.
static func _chase(player, prey):
	if prey:
		var apart = prey.position - player.position
		var closing = (player.linear_velocity - prey.linear_velocity).dot(apart.normalized())
		var time = apart.length() / maxf(closing, 1.0)
		var goal = player.to_local(prey.position + prey.linear_velocity * minf(time, 1.0))
		if time > 0.5:
			player.steering = clampf(atan2(goal.x, goal.z) * 0.2, -0.025, 0.025)


func _since_tick():
	return Engine.get_physics_interpolation_fraction() / 60.0


static func furthest(one, two):
	var worst = 0.0 if one and one.keys() == two.keys() else INF
	for id in one if worst == 0.0 else []:
		worst = maxf(worst, one[id].origin.distance_to(two[id].origin))
	return worst


## How far any car is from where its last two places would have taken it.
static func _largest_step(past):
	var worst = 0.0
	for id in past[0] if past.size() == 3 else []:
		if id in past[1] and id in past[2]:
			var expected = past[1][id].origin * 2.0 - past[2][id].origin
			worst = maxf(worst, past[0][id].origin.distance_to(expected))
	return worst
