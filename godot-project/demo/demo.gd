extends Control
## The demo: runs the activity that the user picks, and shows its peers side by side.

const Activity := preload("activities/activity.gd")
const CarFootball := preload("activities/car_football.gd")
const ControlPanel := preload("ui/control_panel.gd")
const Crashes := preload("res://addons/vehicle_replica/test_kit/crashes.gd")
const Endpoint := preload("online/endpoint.gd")
const FreeDrive := preload("activities/free_drive.gd")
const NetworkDialog := preload("ui/network_dialog.gd")
const NetworkGame := preload("activities/network_game.gd")
const PackRace := preload("activities/pack_race.gd")
const Settings := preload("settings.gd")
const SplitScreen := preload("ui/split_screen.gd")
const StagedCrash := preload("activities/staged_crash.gd")
const TownChase := preload("activities/town_chase.gd")
const NETWORK_DIALOG := preload("ui/network_dialog.tscn")

var settings := Settings.new()
var endpoint := Endpoint.new()
var activity: Activity
## The demo's own options from the command line.
var arguments := OS.get_cmdline_user_args()

var _dialog: NetworkDialog

@onready var _panel: ControlPanel = %ControlPanel
@onready var _screen: SplitScreen = %SplitScreen
@onready var _status: Label = %Status


func _ready() -> void:
	_panel.edit(settings)
	_panel.activity_picked.connect(_start)
	_panel.network_picked.connect(_ask_where)
	_panel.replication_changed.connect(_start.bind(PackRace.new))
	_panel.add_activity("Pack race", PackRace.new)
	_panel.add_activity("Free drive", FreeDrive.new)
	_panel.add_activity("Car football", CarFootball.new)
	_panel.add_activity("Town chase", TownChase.new)
	for kind in Crashes.KINDS:
		_panel.add_activity("Crash: " + StagedCrash.title_of(kind), StagedCrash.new.bind(kind))
	var problem := endpoint.parse(arguments)
	if problem:
		printerr(problem)
		get_tree().quit(2)
	elif endpoint.role == Endpoint.Role.NONE:
		_start(PackRace.new)
	else:
		_go_online()


func _start(create: Callable) -> void:
	_stop()
	_status.text = "Connecting the peers…"
	activity = create.call()
	activity.settings = settings
	activity.screens_changed.connect(_screen.show_screens)
	activity.status_changed.connect(_status.set_text)
	_panel.set_online(activity is NetworkGame)
	_panel.offer_synchronizer(activity is PackRace)
	if activity is NetworkGame:
		(activity as NetworkGame).ended.connect(_on_game_ended, CONNECT_DEFERRED)
	add_child(activity)


func _stop() -> void:
	_screen.clear()
	if activity:
		activity.close()
		activity = null
	if is_instance_valid(_dialog):
		_dialog.queue_free()


func _go_online() -> void:
	_start(NetworkGame.new.bind(endpoint))


func _ask_where(problem: String = "") -> void:
	if is_instance_valid(_dialog):
		_dialog.free()
	_dialog = NETWORK_DIALOG.instantiate()
	_dialog.endpoint = endpoint
	_dialog.problem = problem
	_dialog.confirmed.connect(_go_online)
	add_child(_dialog)


func _on_game_ended(reason: String, is_failure: bool) -> void:
	print(reason)
	_stop()
	_status.text = ""
	if DisplayServer.get_name() == "headless" and not arguments.is_empty():
		get_tree().quit(1 if is_failure else 0)
	else:
		_ask_where(reason)
