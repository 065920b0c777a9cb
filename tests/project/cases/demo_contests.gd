extends "res://demo_case.gd"
## The demo's race and its football, in one process against bots.

const ENGINES = ["jolt"]
const PackRace = preload("res://demo/activities/pack_race.gd")
const Pitch = preload("res://demo/football/pitch.gd")
const Track = preload("res://addons/vehicle_replica/test_kit/track.gd")
const ORANGE = 0
const BLUE = 1
## The peers of those cars.
const USER = 2
const HOST = 1


func test_a_race_runs_from_its_countdown_to_a_photo_finish():
	await open()
	# Three cars take a third of the time of six.
	control("ControlPanel").activity_picked.emit(PackRace.new.bind(3))
	var races = demo.activity.races
	var race = races[USER]
	races[HOST].laps = 2
	await race.loaded
	var tracks = range(3).map(func(_car): return Track.new())
	demo.activity.stage.ticked.connect(record.bind(races, tracks))

	await until(func(): return shows("1"), 4.0, "the end of the countdown")
	for car in race.cars:
		check_less(car.linear_velocity.length(), 0.5, "speed of %s on the grid" % car.name)
	await until(func(): return shows("Lap 2/2"), 35.0, "the second lap")

	await seconds(2.0)
	await get_tree().process_frame
	var ghost = race.get_node("../Show/Ghost")
	var own = race.state.racers[ORANGE]
	var then = tracks[ORANGE].pose_at(own.lap_start(0) + race.time() - own.lap_start(1))
	check(ghost.visible, "there is no ghost")
	check_less(ghost.global_position.distance_to(then.origin), 0.2, "ghost from the best lap")

	var photo = control("PhotoFinish")
	await until(func(): return photo.visible and shows("Results"), 30.0, "the end")
	var order = race.order()
	var finish = race.state.racers[order[0]].times[-1]
	var noses = tracks.map(func(track): return past_line(race, track.pose_at(finish)))
	check_less(absf(noses[order[0]]), 0.1, "winner's nose from the line")
	for place in 2:
		check_greater(noses[order[place]], noses[order[place + 1]], "lead of place %d" % place)
	for car in 3:
		var shown = photo.models[car].position.z + Props.CAR_SIZE.z / 2.0
		check_less(absf(shown - noses[car]), 0.2, "error of %d in the photo" % car)
	for other in races.values():
		check_equal(other.order(), order, "positions on every peer")

	await until(func(): return shows("Lap 1/2") and not photo.visible, 11.0, "the next race")


## Adds the real cars' poses to their `tracks`, by the race's time.
func record(peer, races, tracks):
	var race = races[peer.id]
	for index in race.cars.size():
		if race.cars[index].replica.is_driven_here() and is_finite(race.time()):
			tracks[index].record(race.time(), race.cars[index].transform)


func test_the_user_scores_the_goal_that_wins_a_match():
	var run = await open(FOOTBALL)
	var host = demo.activity.rules[HOST]
	var user = demo.activity.rules[USER]
	host.score[ORANGE] = host.GOALS_TO_WIN - 1
	Keyboard.hold(KEY_UP, true)
	await until(func(): return shows("1"), 4.0, "the end of the countdown")
	check_less(run.body(ORANGE).linear_velocity.length(), 0.5, "speed before the kick-off")
	# An open goal: the bot is at the other end.
	run.replica(BLUE, HOST).teleport(Props.standing(Vector2(0.0, -30.0), PI))
	run.replica(ORANGE, HOST).teleport(Props.standing(Vector2(0.0, 10.0), 0.0))
	host.ball_replica.teleport(host.CENTRE_SPOT.translated(Vector3.BACK * 24.0))

	await until(func(): return shows("Orange wins!") and shows("Scored by Orange"), 7.0, "the goal")
	check_equal(host.ball.get_multiplayer_authority(), USER, "who simulates the ball")
	check_equal(Array(user.score), [host.GOALS_TO_WIN, 0], "score")
	Keyboard.hold(KEY_UP, false)
	await until(func(): return shows("0 : 0") and shows("3"), 5.0, "the next match")
	check_less(user.ball.position.distance_to(host.CENTRE_SPOT.origin), 0.1, "ball from its spot")


func test_the_bot_scores_against_a_user_who_stands_aside():
	var run = await open(FOOTBALL)
	Keyboard.hold(KEY_SPACE, true)
	await seconds(1.0)
	run.replica(ORANGE, HOST).teleport(Props.standing(Vector2(Pitch.HALF_WIDTH - 3.0, 20.0), 0.0))
	await until(func(): return shows("0 : 1") and shows("Scored by Blue"), 40.0, "the bot's goal")


func test_the_standings_and_the_score_show_each_players_ping_and_loss():
	await open()
	control("RoundTrip").value = 200
	control("Loss").value = 10
	var pattern = RegEx.create_from_string(r"^(\d+) ms, (\d+)% loss$")
	for contest in [[RACE, 5], [FOOTBALL, 1]]:
		pick(contest[0])
		await demo.activity.screens_changed
		await seconds(10.0)
		var clients = lines().map(pattern.search)
		clients = clients.filter(func(found): return found != null)
		check(shows("host"), "the host is not named")
		check_equal(clients.size(), contest[1], "clients with a ping")
		for client in clients:
			check_less(absi(int(client.get_string(1)) - 200), 40, "ms off the round trip")
			check_less(absi(int(client.get_string(2)) - 10), 5, "points off the loss")


## Waits until `holds` returns true, and fails if that takes more than `limit` seconds.
func until(holds, limit, label):
	var waited = 0.0
	while waited < limit and not holds.call():
		await seconds(0.1)
		waited += 0.1
	check_less(waited, limit, "wait for " + label)


## The lines of text on the user's screen.
func lines():
	var labels = control("Hud").find_children("*", "Label", true, false)
	return Array("\n".join(labels.map(func(label): return label.text)).split("\n"))


## Whether one of those is `text`, or ends in those words.
func shows(text):
	return lines().any(func(line): return line == text or line.ends_with("  " + text))


## How far the nose of a car at `pose` is past the finish line, in metres.
func past_line(race, pose):
	return (pose.origin * race.track.pose(0.0)).z + Props.CAR_SIZE.z / 2.0
