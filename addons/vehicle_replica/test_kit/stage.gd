extends Node
## Several peers in one process, joined by a [SimulatedLink], in simulated time.
##
## They play as on real machines: the clients' ticks lie beside the host's, their clocks drift, and
## some draw only every other tick. The engine steps all worlds at once, so the link makes up the
## difference, by reckoning each peer's packets from that peer's own ticks.

## A peer's physics tick, after its [VehicleNetwork] has run. Drive and measure its bodies here.
signal ticked(peer: KitPeer)

const KitPeer := preload("peer.gd")

## The most by which a client's clock runs fast or slow.
const DRIFT := 0.0002
## The share of clients that draw only every other tick.
const SLOW_SHARE := 1.0 / 3.0

var link := SimulatedLink.new()
## Every client's way to the internet, as one of [SimulatedLink]'s constants. The host is wired.
var line := SimulatedLink.LINE_WIRED:
	set(value):
		if value != line:
			line = value
			for id in peers:
				_give_line(id)
var peers: Dictionary[int, KitPeer] = {}
## Seconds since the stage began: the true time, which no peer knows.
var time := 0.0
## Gives each frame to one peer alone, with a step of that peer's own length, so that peers can
## also differ in tick rate, and can stall. It needs [code]--fixed-fps[/code]
## equal to the project's tick rate, and no other stage. Set it before the stage enters the tree.
var interleaved := false

var _running: KitPeer
var _has_trace := false
var _random := RandomNumberGenerator.new()


## The link has [param round_trip_ms], each delay varied by 10%, and 2% loss.
func _init(round_trip_ms: float = 100.0, link_seed: int = 0) -> void:
	link.round_trip_ms = round_trip_ms
	link.jitter = 0.1
	link.loss = 0.02
	link.seed = link_seed
	_random.seed = hash(["machines", link_seed])
	process_priority = 1_000_000


func _ready() -> void:
	if interleaved:
		link.auto_advance = false
		get_tree().multiplayer_poll = false
		get_tree().process_frame.connect(_poll)


func _exit_tree() -> void:
	if interleaved:
		get_tree().multiplayer_poll = true
		get_tree().process_frame.disconnect(_poll)
		Engine.time_scale = 1.0


func _physics_process(delta: float) -> void:
	if not interleaved:
		time += delta
		for peer: KitPeer in peers.values():
			_keep_time(peer, delta)
			ticked.emit(peer)
	elif _running:
		ticked.emit(_running)


func _process(_delta: float) -> void:
	if interleaved and not peers.is_empty():
		_schedule()
	for peer: KitPeer in peers.values():
		if peer.undrawn_ticks >= peer.ticks_a_frame:
			peer.undrawn_ticks = 0


func _notification(what: int) -> void:
	# The networks run on in a pause, when the stage cannot give them their turns.
	if what == NOTIFICATION_PAUSED and not interleaved:
		for peer: KitPeer in peers.values():
			_set_busy(peer, false)


## Adds a peer, whose clock starts now. Peer 1 is the host.
func add_peer(id: int, connected: bool = true) -> KitPeer:
	var peer := KitPeer.new()
	peer.id = id
	peer.name = "Peer%d" % id
	peer.next_tick = time
	if id != 1:
		peer.clock_rate += _random.randf_range(-DRIFT, DRIFT)
		peer.phase = _random.randf_range(-0.5, 0.5) / Engine.physics_ticks_per_second
		peer.ticks_a_frame = 2 if _random.randf() < SLOW_SHARE else 1
	peers[id] = peer
	if line != SimulatedLink.LINE_WIRED:
		_give_line(id)
	add_child(peer)
	if interleaved:
		peer.set_running(false)
	if connected:
		peer.api.multiplayer_peer = link.create_peer(id)
	return peer


## Gives a client a recorded line, from the texts of its two files.
func set_trace(client: int, has_delays: bool, up: String, down: String) -> void:
	link.call(&"_set_trace", client, has_delays, up, down)
	_has_trace = true


## Whether any client is not wired.
func has_lines() -> bool:
	return _has_trace or line != SimulatedLink.LINE_WIRED


## The true time of the tick that [param peer] is taking.
func true_time(peer: KitPeer) -> float:
	return time if interleaved else time + peer.phase


## Waits for [param seconds] of the stage's time, which stands still while it is out of the tree.
func run_for(seconds: float) -> void:
	var end := time + seconds - 1e-6
	var tree := get_tree()
	while time < end:
		await tree.physics_frame


func _give_line(id: int) -> void:
	if id != 1:
		link.set_line(id, line)


func _keep_time(peer: KitPeer, delta: float) -> void:
	peer.phase -= (peer.clock_rate - 1.0) * delta
	# Further apart, a packet could be due before the engine has had it sent. So the drift turns.
	if absf(peer.phase) > delta and peer.phase * (peer.clock_rate - 1.0) < 0.0:
		peer.clock_rate = 2.0 - peer.clock_rate
	peer.undrawn_ticks += 1
	_set_busy(peer, peer.undrawn_ticks < peer.ticks_a_frame)


func _set_busy(peer: KitPeer, is_busy: bool) -> void:
	link.call(&"_set_machine", peer.id, peer.phase, is_busy)
	if peer.ticks_a_frame > 1 and is_instance_valid(peer.network):
		peer.network.set_process(not is_busy)


func _schedule() -> void:
	if _running:
		_running.set_running(false)
	_running = null
	for peer: KitPeer in peers.values():
		if not _running or peer.next_tick < _running.next_tick:
			_running = peer
	link.advance(maxf(_running.next_tick - time, 0.0))
	time = maxf(_running.next_tick, time)
	_running.take_turn()
	_running.set_running(true)
	Engine.time_scale = Engine.physics_ticks_per_second / _running.tick_rate


func _poll() -> void:
	if _running:
		_running.api.poll()
