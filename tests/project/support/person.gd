extends CharacterBody3D
## Walks on the floor and keeps its way in the air, on its authority.

var walk = Vector3.ZERO
var weight = 9.8


func _init():
	var shape = CollisionShape3D.new()
	shape.shape = CapsuleShape3D.new()
	shape.shape.radius = 0.3
	shape.shape.height = 1.5
	add_child(shape)


func _physics_process(delta):
	if is_multiplayer_authority():
		if is_on_floor():
			velocity = Vector3(walk.x, velocity.y, walk.z)
		velocity.y -= weight * delta
		move_and_slide()
