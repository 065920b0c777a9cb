extends RefCounted
## Where and how to play over a real network.

enum Role { NONE, HOST, SERVER, JOIN }
enum Game { ARENA, RACE, FOOTBALL }

const USAGE := (
	"--host | --server | --join ADDRESS, with --port NUMBER, --websocket, --bind ADDRESS,"
	+ " --game NAME"
)
const FIRST_PORT := 1024
const LAST_PORT := 65535

## A host plays along, and a server does not.
var role := Role.NONE
## The host's name or IP address, for joining.
var address := "127.0.0.1"
## The IP address on which a host listens. A star stands for all of this machine's.
var bind_address := "*"
var port := 24680
var websocket := false
## What a host plays. Those who join are told.
var game := Game.ARENA


## Takes its values from the command line. Returns what is wrong with that, or nothing.
func parse(arguments: PackedStringArray) -> String:
	var rest: Array[String] = []
	for argument in arguments:
		rest.append_array(argument.split("=", true, 1))
	while not rest.is_empty():
		var option: String = rest.pop_front()
		var value := ""
		if option in ["--join", "--port", "--bind", "--game"]:
			if rest.is_empty() or rest[0].is_empty() or rest[0].begins_with("--"):
				return "%s needs a value." % option
			value = rest.pop_front()
		var problem := _take(option, value)
		if problem:
			return problem
	if role == Role.NONE and not arguments.is_empty():
		return "Add --host, --server or --join ADDRESS."
	return ""


func transport() -> String:
	return "WebSocket" if websocket else "ENet"


## The host's address with its port.
func describe() -> String:
	return ("[%s]:%d" if ":" in address else "%s:%d") % [address, port]


func _take(option: String, value: String) -> String:
	match option:
		"--host", "--server", "--join":
			if role != Role.NONE:
				return "Give only one of --host, --server and --join."
			role = Role[option.trim_prefix("--").to_upper()]
			address = value if value else address
		"--port":
			port = value.to_int()
			if not value.is_valid_int() or port < FIRST_PORT or port > LAST_PORT:
				return "--port must be from %d to %d, not %s." % [FIRST_PORT, LAST_PORT, value]
		"--bind":
			bind_address = value
			if value != "*" and not value.is_valid_ip_address():
				return "--bind must be an IP address of this machine, not %s." % value
		"--game":
			if value.to_upper() not in Game:
				return "--game must be arena, race or football, not %s." % value
			game = Game[value.to_upper()]
		"--websocket":
			websocket = true
		_:
			return "Unknown option %s. The options are %s." % [option, USAGE]
	return ""
