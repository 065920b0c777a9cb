extends Control
## The demo: runs the activity that the user picks, and shows its peers side by side.

const Activity := preload("activities/activity.gd")
const ControlPanel := preload("ui/control_panel.gd")
const Crashes := preload("res://addons/vehicle_replica/test_kit/crashes.gd")
const FreeDrive := preload("activities/free_drive.gd")
const Settings := preload("settings.gd")
const SplitScreen := preload("ui/split_screen.gd")
const StagedCrash := preload("activities/staged_crash.gd")

var settings := Settings.new()
var activity: Activity

@onready var _panel: ControlPanel = %ControlPanel
@onready var _screen: SplitScreen = %SplitScreen
@onready var _status: Label = %Status


func _ready() -> void:
	_panel.edit(settings)
	_panel.activity_picked.connect(_start)
	_panel.add_activity("Free drive", FreeDrive.new)
	for kind in Crashes.KINDS:
		_panel.add_activity("Crash: " + StagedCrash.title_of(kind), StagedCrash.new.bind(kind))
	_start(FreeDrive.new)


func _start(create: Callable) -> void:
	if activity:
		activity.close()
	_screen.clear()
	_status.text = "Connecting the peers…"
	activity = create.call()
	activity.settings = settings
	activity.screens_changed.connect(_screen.show_screens)
	activity.status_changed.connect(_status.set_text)
	add_child(activity)
