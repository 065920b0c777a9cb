extends Node
## Writes a digest of every body's place in every tick, and of the bytes that each network has sent,
## as one line a second. Two runs with the same lines have gone exactly alike.

var _file: FileAccess
var _digest := 0
var _bodies: Array[Node3D] = []
var _networks: Array[VehicleNetwork] = []


func _init(path: String) -> void:
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	_file = FileAccess.open(path, FileAccess.WRITE)
	process_mode = PROCESS_MODE_ALWAYS


func _enter_tree() -> void:
	get_tree().node_added.connect(_on_node_added)
	get_tree().node_removed.connect(_on_node_removed)


func _exit_tree() -> void:
	_write_line()


func _physics_process(_delta: float) -> void:
	var places := _bodies.map(func(body: Node3D) -> Transform3D: return body.global_transform)
	_digest = hash([_digest, places])
	if Engine.get_physics_frames() % Engine.physics_ticks_per_second == 0:
		_write_line()


func _write_line() -> void:
	var sent := _networks.map(func(it: VehicleNetwork) -> int: return it.get_stats().bytes_sent)
	_file.store_line("%08x %s" % [_digest, sent])


func _on_node_added(node: Node) -> void:
	if node is PhysicsBody3D:
		_bodies.append(node)
	elif node is VehicleNetwork:
		_networks.append(node)


func _on_node_removed(node: Node) -> void:
	if node is PhysicsBody3D:
		_bodies.erase(node)
	elif node is VehicleNetwork:
		_networks.erase(node)
