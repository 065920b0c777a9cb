extends Node


func test_of_another_framework():
	push_error("not ours")
