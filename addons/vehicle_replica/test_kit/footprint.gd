extends RefCounted
## Geometry of boxes on the ground.


## How far apart two boxes are along the side that separates them best; negative if they overlap.
static func separation(
	one: Transform3D, one_size: Vector3, two: Transform3D, two_size: Vector3
) -> float:
	var best := -INF
	for side: Vector3 in [one.basis.x, one.basis.z, two.basis.x, two.basis.z]:
		var axis := Vector3(side.x, 0.0, side.z).normalized()
		var reach := (axis * one.basis).abs().dot(one_size) + (axis * two.basis).abs().dot(two_size)
		best = maxf(best, absf(axis.dot(two.origin - one.origin)) - reach / 2.0)
	return best


static func flat(vector: Vector3) -> Vector2:
	return Vector2(vector.x, vector.z)
