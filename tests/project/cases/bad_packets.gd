extends "res://kit_case.gd"

## A whole packet with one snapshot, from `docs/wire-format.md`.
const PACKET = (
	"0007c00f4c0401f4000605a0d360004861bc01801c028016fa000751f0ba"
	+ "d6805e6fc3fca5a2b60005501e31404242"
)


## Has the host send each of `payloads` to the client, and returns how many that drops for `reason`.
func drops(reason, method, payloads):
	var run = prepare(Drives.scenario("slalom"))
	run.stage.link.loss = 0.0
	await run.start()
	await seconds(1.0)
	var client = run.stage.peers[2].network
	var before = client.get_stats().dropped[reason]
	for payload in payloads:
		run.stage.peers[1].network.rpc_id(2, method, payload)
		await ticks(1)
	await seconds(1.0)
	check_less(following(run).worst_gap(), 0.1, "largest gap meanwhile")
	return client.get_stats().dropped[reason] - before


func test_truncated_packets():
	var whole = PACKET.hex_decode()
	var cut = range(whole.size()).map(func(length): return whole.slice(0, length))
	check_equal(await drops("malformed", "_receive_packet", cut), whole.size(), "dropped")


func test_random_packets():
	seed(1)
	var noise = []
	for length in range(1, 200):
		noise.append(PackedByteArray(range(length).map(func(_index): return randi() % 256)))
	check_equal(await drops("malformed", "_receive_packet", noise), noise.size(), "dropped")


## Snapshots are whole numbers on the wire. Only the host's order to teleport has floats.
func test_a_pose_that_is_not_finite():
	var messages = []
	for bad in [NAN, INF, 1e30]:
		var numbers = PackedFloat64Array([1.0, bad, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0])
		var message = PackedByteArray([WIRE_VERSION, 5, 0, 1]) + numbers.to_byte_array()
		messages.append(message + PackedByteArray([0]))
	check_equal(await drops("out_of_range", "_receive_message", messages), 3, "dropped")


func test_an_authority_that_is_not_finite_sends_nothing_of_it():
	expect_message("its body's state is not finite, or beyond 1,000 km")
	var run = prepare(Drives.cruise(15.0))
	await run.start()
	await seconds(1.0)
	run.body(0).global_position = Vector3(2e6, 0, 0)
	await seconds(1.0)
	check_greater(run.body(0, 2).linear_velocity.z, 10.0, "the replica's speed")
	check_less(run.body(0, 2).position.length(), 100.0, "its distance from the origin")
