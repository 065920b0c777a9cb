extends SceneTree
## Starts the game, drives for a second once it shows two cars, and prints where they come to rest.


func _initialize():
	change_scene_to_file("res://main.tscn")
	while not current_scene or current_scene.get_node("Cars").get_child_count() < 2:
		await process_frame
	var cars = current_scene.get_node("Cars").get_children()
	await wait(2.0)
	Input.action_press("ui_up")
	await wait(1.5)
	Input.action_release("ui_up")
	for car in cars:
		car.linear_damp = 10.0
	await wait(3.0)
	cars.sort_custom(func(one, two): return one.name.to_int() < two.name.to_int())
	print("PLACES ", cars.map(func(car): return [car.position.x, car.position.z]))
	await wait(2.0)
	quit()


func wait(seconds):
	await create_timer(seconds, true, true).timeout
