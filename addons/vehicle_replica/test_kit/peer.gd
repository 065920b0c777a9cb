extends SubViewport
## One peer of a staged game, with a world, a [SceneMultiplayer] and a [VehicleNetwork] of its own.

var id := 1
var api := SceneMultiplayer.new()
var network := VehicleNetwork.new()
## Physics ticks a second. Only an interleaved stage can give peers different ones.
var tick_rate := 60.0
## How fast its clock runs. 1.001 is 0.1% fast.
var clock_rate := 1.0
## Seconds by which its ticks come after the stage's, unless that is interleaved.
var phase := 0.0
## How many ticks it takes for each frame that it draws, unless the stage is interleaved.
var ticks_a_frame := 1
## The stage's time of its next tick on an interleaved stage. Adding to it stalls the peer.
var next_tick := 0.0
## Its ticks since its last frame.
var undrawn_ticks := 0

## What [member next_tick] was before anyone added to it.
var _planned_tick := INF


func _init() -> void:
	own_world_3d = true
	size = Vector2i(2, 2)
	render_target_update_mode = SubViewport.UPDATE_DISABLED
	network.name = "VehicleNetwork"
	add_child(network)


func _enter_tree() -> void:
	get_tree().set_multiplayer(api, get_path())


func _exit_tree() -> void:
	api.multiplayer_peer = null
	get_tree().set_multiplayer(null, get_path())


## On an interleaved stage: makes the engine's coming tick this peer's next one.
func take_turn() -> void:
	network.call(&"_take_turn", maxf(next_tick - _planned_tick, 0.0) * clock_rate)
	next_tick += 1.0 / (tick_rate * clock_rate)
	_planned_tick = next_tick


## Lets its world and its network take part in the coming frame, or keeps them out of it.
func set_running(running: bool) -> void:
	PhysicsServer3D.space_set_active(find_world_3d().space, running)
	network.set_physics_process(running)
	network.set_process(running)
