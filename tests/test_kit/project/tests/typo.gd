extends VehicleReplicaTest


func tset_a():
	check(true, "never run")
