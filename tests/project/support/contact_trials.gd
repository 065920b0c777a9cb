extends Node
## Long contact against the same offline, for the scene tests and the benchmark alike.

const ContactFigures = preload("res://addons/vehicle_replica/test_kit/contact_figures.gd")
const DuelFigures = preload("res://addons/vehicle_replica/test_kit/duel_figures.gd")
const Duels = preload("res://addons/vehicle_replica/test_kit/duels.gd")
const FirstCorner = preload("first_corner.gd")
const Game = preload("game.gd")
const Keys = preload("res://addons/vehicle_replica/test_kit/keys.gd")
const Overlaps = preload("res://addons/vehicle_replica/test_kit/overlaps.gd")
const Props = preload("res://addons/vehicle_replica/test_kit/props.gd")
const RaceFigures = preload("res://addons/vehicle_replica/test_kit/race_figures.gd")
const Races = preload("res://addons/vehicle_replica/test_kit/races.gd")
const Replication = preload("res://addons/vehicle_replica/test_kit/replication.gd")
const Run = preload("res://addons/vehicle_replica/test_kit/run.gd")
const Scenario = preload("res://addons/vehicle_replica/test_kit/scenario.gd")

## Half of the duels are at the rear quarter, where cars are spun.
const DUEL_KINDS = ["door", "quarter", "quarter", "tail"]
const SETTLING = DuelFigures.KitEncounter.SETTLING
## The peer whose line is bad. It drives in the middle row of a race.
const BAD_PEER = 3

var round_trip_ms = 100.0
var run_seed = 1
var is_served = false


## Gives what `measure` finds in a finished run. `prepare` gets the run before it starts.
func play(scenario, is_online, measure, prepare = func(_run): pass):
	scenario.serve(is_served and is_online)
	var run = Run.new(scenario, Replication.new() if is_online else null, round_trip_ms, run_seed)
	run.populated.connect(func(peer): peer.network.recording_seconds = 0.0)
	prepare.call(run)
	await run.play_in(self)
	var found = measure.call(run)
	run.free()
	return found


## In how many of a duel's three variants a car is thrown offline. It is clear at 0 and at 3.
func throws_offline():
	var throws = 0
	for variant in [0, -1, 1]:
		var figures = await play(_duel(variant), false, DuelFigures.new)
		throws += int(figures.thrown > 0)
	return throws


func duel():
	var measure = func(run):
		return {
			is_thrown = DuelFigures.new(run).thrown > 0,
			overlap = Overlaps.on_screens(run, SETTLING),
			real_overlap = Overlaps.of_real_vehicles(run, SETTLING)
		}
	return await play(_duel(0), true, measure)


## The deepest overlap on any screen in a first corner, and the teleports.
func first_corner(is_online):
	var measure = func(run):
		var teleports = 0
		for peer in run.peer_ids():
			for car in FirstCorner.CARS:
				teleports += run.track(car, peer).teleports_since(SETTLING)
		return {overlap = Overlaps.on_screens(run, SETTLING), teleports = teleports}
	return await play(FirstCorner.new(run_seed), is_online, measure)


## Two cars steer into each other at the same moment, and hold that for 10 s. The seed picks the
## speed, the hulls' friction, and the steering from a tenth of full lock to all of it. Gives the
## least distance between the real cars' centres.
func leaning():
	var random = RandomNumberGenerator.new()
	random.seed = hash(["leaning", run_seed])
	var scenario = Scenario.new()
	scenario.duration = SETTLING + 10.0
	var speed = random.randf_range(8.0, 45.0)
	var friction = [0.0, 0.2, 1.0][run_seed % 3]
	var lock = random.randf_range(0.1, 1.0)
	for side in [-1.0, 1.0]:
		var actor = scenario.add_actor()
		var mass = Props.CAR_MASS * random.randf_range(0.75, 1.25)
		var inwards = -side * lock * random.randf_range(0.8, 1.0)
		actor.authority = scenario.actors.size() + 1
		actor.start = actor.standing(Vector2(side, random.randf_range(-0.4, 0.4)), 0.0)
		actor.start_velocity = Vector3.BACK * speed
		actor.build = func():
			var car = Props.racer(mass)
			car.physics_material_override.friction = friction
			return car
		actor.drive = func(car, time):
			car.steering = inwards * Keys.full_lock(car) if time > SETTLING else 0.0
			Keys.pedal(car, speed)
	return await play(
		scenario, true, func(run): return ContactFigures.new(run, run).least_distance()
	)


## A pack race, in which one client has this `line`.
func race(track, is_online, line = SimulatedLink.LINE_WIRED):
	var prepare = func(run): run.stage.link.set_line(BAD_PEER, line)
	return await play(Races.scenario(track, run_seed), is_online, RaceFigures.new, prepare)


## Two cars reach a ball in `TOUCH` mode at about the same moment, from opposite sides. Gives the
## seconds for which it is over a metre from the real one on the worst screen, and the teleports.
func pinch():
	var game = Game.new(round_trip_ms, run_seed)
	add_child(game)
	await game.gather([1, 2, 3, 4])
	_kick_off(game)
	await game.run_for(1.5)
	var seen = []
	var teleports = []
	var look = func(peer):
		seen.append([peer.id, peer.network.get_world_time(), game.car("Ball", peer.id).position])
	for id in game.peers:
		game.replica("Ball", id).teleported.connect(teleports.append.bind(id))
	game.ticked.connect(look)
	var off = {1: 0, 2: 0, 3: 0, 4: 0}
	for _tick in 240:
		await get_tree().physics_frame
		# A second later, the host knows where it really was.
		while seen and seen[0][1] < game.network(1).get_world_time() - 1.0:
			var sight = seen.pop_front()
			var real = game.replica("Ball", 1).get_state_at(sight[1]).transform.origin
			off[sight[0]] += int(real.distance_to(sight[2]) > 1.0)
	game.free()
	return {time_off = off.values().max() / 60.0, teleports = teleports.size()}


func _kick_off(game):
	var random = RandomNumberGenerator.new()
	random.seed = hash(["pinch", run_seed])
	var touch = func(replica): replica.authority_mode = VehicleReplica.TOUCH
	game.spawn("Ball", 1, Vector2.ZERO, 0.0, Props.ball.bind(1.0, 30.0), touch)
	game.each(func(id): game.car("Ball", id).position.y = 1.0)
	var speed = random.randf_range(10.0, 25.0)
	for driver in [2, 3]:
		var label = "Car%d" % driver
		var turn = Basis(Vector3.UP, PI * driver)
		var spot = Vector2(
			random.randf_range(-0.5, 0.5), -2.0 * speed - random.randf_range(3.0, 3.6)
		)
		game.spawn(label, driver, spot, 0.0, Props.racer, Game.serve if is_served else null)
		for id in game.peers:
			game.car(label, id).transform = Transform3D(turn) * game.car(label, id).transform
			game.car(label, id).linear_velocity = turn.z * speed


func _duel(variant):
	return Duels.scenario(DUEL_KINDS[run_seed % DUEL_KINDS.size()], run_seed, null, variant)
