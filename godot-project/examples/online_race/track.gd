extends Path3D
## A circuit along this node's closed curve, with its checkpoints and its grid.
##
## Its cars are its children, and all places here are in its axes. To make another, copy a track's
## scene, move the curve's points, and add it to the race's [code]track_paths[/code].

## A car has really passed a checkpoint forwards at this world time.
signal crossed(replica: VehicleReplica, time: float, checkpoint: int)

## How many a lap has. Number 0 is the finish line, at the curve's first point.
const CHECKPOINTS := 8
const GATE_SIZE := Vector2(26.0, 14.0)
## A gate times a car's middle, so it stands this many metres before the line that the nose meets.
const NOSE := 2.1
## The grid's distances in metres: from one slot to the next, from the road's middle, and above it.
const SLOT := Vector3(3.0, 0.75, 5.0)


func _ready() -> void:
	for index in CHECKPOINTS:
		var gate := ReplicaGate.new()
		gate.name = "Gate%d" % index
		gate.size = GATE_SIZE
		gate.transform = pose(index * _spacing() - NOSE)
		gate.crossed.connect(_on_crossed.bind(index))
		add_child(gate)


## The place [param along] the road and [param aside] to the left of its middle, facing the way to
## drive.
func pose(along: float, aside: float = 0.0) -> Transform3D:
	var axes := Basis.looking_at(_point(along + 2.0) - _point(along - 2.0), Vector3.UP, true)
	return Transform3D(axes, _point(along) + axes.x * aside)


## How far along the road a place is, in metres.
func along(place: Vector3) -> float:
	return curve.get_closest_offset(place)


## A place in two staggered columns before a checkpoint, or before a point between two. Those before
## the finish line are the grid.
func slot(index: int, checkpoint: float = 0.0) -> Transform3D:
	var aside := SLOT.x if index % 2 else -SLOT.x
	var place := pose(checkpoint * _spacing() - (index + 1.5) * SLOT.z, aside)
	return place.translated_local(Vector3.UP * SLOT.y)


## How far a place is past a checkpoint, as a share of the way to the next. The host's
## word on that one takes a moment, so it may be more than 1.
func share_past(checkpoint: int, place: Vector3) -> float:
	var share := (along(place) + NOSE) / _spacing() - checkpoint
	return minf(wrapf(share, -CHECKPOINTS / 2.0, CHECKPOINTS / 2.0), 2.0)


func _point(along_road: float) -> Vector3:
	return curve.sample_baked(fposmod(along_road, curve.get_baked_length()), true)


func _spacing() -> float:
	return curve.get_baked_length() / CHECKPOINTS


func _on_crossed(replica: VehicleReplica, time: float, forwards: bool, checkpoint: int) -> void:
	if forwards:
		crossed.emit(replica, time, checkpoint)
