extends RefCounted
## Geometry of boxes on the ground.


## How far apart two boxes are along the side that separates them best; negative if they overlap.
static func separation(
	one: Transform3D, one_size: Vector3, two: Transform3D, two_size: Vector3
) -> float:
	var axis := separating_axis(one, one_size, two, two_size)
	return (
		axis.dot(two.origin - one.origin)
		- _reach(axis, one, one_size)
		- _reach(axis, two, two_size)
	)


## The direction of that side on the ground, from the first box towards the second.
static func separating_axis(
	one: Transform3D, one_size: Vector3, two: Transform3D, two_size: Vector3
) -> Vector3:
	var best := -INF
	var best_axis := Vector3.ZERO
	for side: Vector3 in [one.basis.x, one.basis.z, two.basis.x, two.basis.z]:
		var axis := Vector3(side.x, 0.0, side.z).normalized()
		var apart := axis.dot(two.origin - one.origin)
		var gap := absf(apart) - _reach(axis, one, one_size) - _reach(axis, two, two_size)
		if gap > best:
			best = gap
			best_axis = axis if apart >= 0.0 else -axis
	return best_axis


static func flat(vector: Vector3) -> Vector2:
	return Vector2(vector.x, vector.z)


static func _reach(axis: Vector3, box: Transform3D, size: Vector3) -> float:
	return (axis * box.basis).abs().dot(size) / 2.0
