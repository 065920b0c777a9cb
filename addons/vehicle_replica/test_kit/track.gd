extends RefCounted
## Where one body was on one peer, tick by tick, as seen from outside.

var times := PackedFloat64Array()
var poses: Array[Transform3D] = []
## When it first touched each other actor, by index. -1 stands for scenery other than the ground.
var touches: Dictionary[int, float] = {}
## When its replica was put in its place by a jump.
var teleports := PackedFloat64Array()
## How many other actors it touches at present.
var contacts := 0
## In how many of its ticks it has touched one.
var touching_ticks := 0


## Joining a game sets a peer's time back, and what was recorded since that time is dropped.
func record(time: float, pose: Transform3D) -> void:
	if times and times[-1] >= time:
		times.resize(times.bsearch(time))
		poses.resize(times.size())
	times.append(time)
	poses.append(pose)
	if contacts > 0:
		touching_ticks += 1


func teleports_since(time: float) -> int:
	return teleports.size() - teleports.bsearch(time)


## The first tick at or after [param time].
func index_at(time: float) -> int:
	return clampi(times.bsearch(time - 1e-6), 1, times.size() - 1)


func pose_at(time: float) -> Transform3D:
	var next := index_at(time)
	if time > times[next] - 1e-6:
		return poses[next]
	return poses[next - 1].interpolate_with(
		poses[next], inverse_lerp(times[next - 1], times[next], time)
	)


## The mean velocity over the step that ends at tick [param index].
func velocity(index: int) -> Vector3:
	return (poses[index].origin - poses[index - 1].origin) / (times[index] - times[index - 1])


## The mean angular velocity over that step, in the body's own axes.
func spin(index: int) -> Vector3:
	var turn := (poses[index - 1].basis.transposed() * poses[index].basis).get_rotation_quaternion()
	return Vector3(turn.x, turn.y, turn.z) * 2.0 * signf(turn.w) / (times[index] - times[index - 1])
