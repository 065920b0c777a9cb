class_name GameTest
extends VehicleReplicaTest

const CAR = preload("res://examples/least/car.tscn")
