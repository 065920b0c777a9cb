extends "base.gd"


func test_no_hand_over():
	vehicle_profile = ReplicaProfile.new()
	vehicle_profile.hand_over_enabled = false
	check_less((await crash(CAR, "head_on")).outcome_error, 0.5, "outcome <error>")


func test_mistakes():
	await crash(CAR, "loop")
	await drive(preload("res://addons/vehicle_replica/starter/car.tscn"))
	loss = 5.0
	await drive(CAR)
	loss = 0.0
	line = 7
	await drive(CAR)


func test_script_error():
	check(true, "so far")
	var nothing = null
	nothing.drive()


func test_no_await():
	call("drive", CAR)
