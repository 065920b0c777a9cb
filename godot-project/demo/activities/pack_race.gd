extends "activity.gd"
## The test kit's pack race on the oval, without end. The user may take over one of the cars.

const Circuit := preload("res://addons/vehicle_replica/test_kit/circuit.gd")
const LocalGame := preload("local_game.gd")
const Racer := preload("../race/racer.gd")
const Races := preload("res://addons/vehicle_replica/test_kit/races.gd")
const RealOutline := preload("../race/real_outline.gd")
const Speedway := preload("../race/speedway.gd")
const VehicleLook := preload("../looks/vehicle_look.gd")

## From the back of the grid to the front. The first is the user's.
const PEERS: Array[int] = [2, 1, 3, 4, 5, 6]
const USER := 0
## The user's screen and the host's are shown.
const SCREENS := 2
const WATCHING := "Press an arrow key or WASD to take over the orange car. "
const DRIVING := "Arrows or WASD drive, Space brakes, R resets your car. "
const OUTLINES := "Green outlines show where the real cars are."

var game: LocalGame


func _ready() -> void:
	var race: Races = Races.scenario("oval")
	race.actors.reverse()
	for index in PEERS.size():
		race.actors[index].authority = PEERS[index]
	game = LocalGame.new(race, settings)
	game.run.recording = false
	game.screen_count = SCREENS
	add_child(game)
	await _complete(game.start.bind(Speedway.new.bind(race.circuit)))

	game.run.stage.peers[1].network.teleport_validator = _allows_reset.bind(race.circuit)
	for index in PEERS.size():
		var racer := Racer.new(game.run, index)
		racer.takes_keys = index == USER
		racer.taken_over.connect(status_changed.emit.bind(DRIVING + OUTLINES))
		racer.reset_wanted.connect(game.run.replica(index, 1).teleport)
		add_child(racer)
		for peer: int in PEERS.slice(0, SCREENS):
			_mark(index, peer)
	game.screens[USER].title += ": you"
	screens_changed.emit(game.screens)
	status_changed.emit(WATCHING + OUTLINES)


## In a pack, name tags would cover the cars ahead, so an outline takes their place.
func _mark(actor: int, peer: int) -> void:
	(game.run.body(actor, peer).get_node("Look") as VehicleLook).name_tag.hide()
	game.run.stage.peers[peer].add_child(RealOutline.new(game.run, actor, peer))


static func _allows_reset(
	_peer: int, _replica: VehicleReplica, to: Transform3D, circuit: Circuit
) -> bool:
	return Racer.is_on_track(to.origin, circuit)
