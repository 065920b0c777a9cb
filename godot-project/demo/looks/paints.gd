extends RefCounted
## The colours of the cars in a scenario's order, and the names by which they go.

const NAMES: Array[String] = ["Orange", "Blue", "Yellow", "Green", "Purple", "White"]
const COLOURS: Array[Color] = [
	Color("f0582b"),
	Color("2f8cf0"),
	Color("f2c230"),
	Color("3fbf6a"),
	Color("a565e0"),
	Color("e8e8e4")
]
