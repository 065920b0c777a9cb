extends CharacterBody3D
## A kart that keeps its heading and its speed in variables, and slides along what it meets.

const Props = preload("res://addons/vehicle_replica/test_kit/props.gd")

const SIZE = Vector3(1.4, 0.8, 2.0)

var speed = 0.0
var turn = 0.0
var heading = 0.0
var runs_on_replicas = true


func _init(on_replicas = true):
	runs_on_replicas = on_replicas
	add_child(Props.box_shape(SIZE))


func _physics_process(delta):
	if runs_on_replicas or is_multiplayer_authority():
		heading += turn * delta
		rotation.y = heading
		velocity = basis.z * speed + Vector3.DOWN
		move_and_slide()
