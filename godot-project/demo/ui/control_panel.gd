extends PanelContainer
## The activity menu, the link's sliders and line, and the switches.
##
## None of them takes the keyboard focus, which would take the arrow keys from the driver.

## [param create] returns the activity.
signal activity_picked(create: Callable)
## The user wants to host or to join.
signal network_picked
## The user has switched between the addon and Godot's synchronizer, which takes a new race.
signal replication_changed

const Settings := preload("../settings.gd")

@onready var _menu: OptionButton = %Activity
@onready var _line: OptionButton = %Line
@onready var _hand_over: CheckButton = %HandOver
@onready var _synchronizer: CheckButton = %Synchronizer


func _ready() -> void:
	_menu.item_selected.connect(_on_item_selected)
	(%Network as Button).pressed.connect(network_picked.emit)


func add_activity(title: String, create: Callable) -> void:
	_menu.add_item(title)
	_menu.set_item_metadata(_menu.item_count - 1, create)


## The sliders and the line are for the simulated link. The menu lists no game on a real one.
func set_online(is_online: bool) -> void:
	for slider: Slider in [%RoundTrip, %Jitter, %Loss]:
		(slider.get_parent() as Control).visible = not is_online
	_line.visible = not is_online
	if is_online:
		_menu.select(-1)
		_menu.text = "Back to one process…"


## The addon's own switches do nothing while the synchronizer moves the cars.
func offer_synchronizer(is_offered: bool) -> void:
	_synchronizer.visible = is_offered
	for switch: CheckButton in [_hand_over, %Server, %Trajectories]:
		switch.disabled = is_offered and _synchronizer.button_pressed


## Shows [param settings], and writes the user's changes to them.
func edit(settings: Settings) -> void:
	_bind(%RoundTrip, "Round trip  %d ms", settings, &"round_trip_ms", 1.0)
	_bind(%Jitter, "Jitter  ±%d%%", settings, &"jitter", 100.0)
	_bind(%Loss, "Loss  %d%%", settings, &"loss", 100.0)
	_line.select(settings.line)
	_line.item_selected.connect(func(line: int) -> void: settings.line = line)
	var switch := func(is_on: bool) -> void:
		settings.hand_over = is_on
		_hand_over.text = "Hand-over: " + ("on" if is_on else "off")
	_hand_over.button_pressed = settings.hand_over
	_hand_over.toggled.connect(switch)
	switch.call(settings.hand_over)
	_synchronizer.toggled.connect(func(is_on: bool) -> void: settings.synchronizer = is_on)
	_synchronizer.toggled.connect(replication_changed.emit.unbind(1))
	(%Server as CheckButton).toggled.connect(
		func(is_on: bool) -> void: settings.server_authority = is_on
	)
	(%Trajectories as CheckButton).toggled.connect(
		func(is_on: bool) -> void: settings.trajectories = is_on
	)


## The slider shows the setting times [param factor].
func _bind(
	slider: Slider, text: String, settings: Settings, key: StringName, factor: float
) -> void:
	var caption: Label = slider.get_node("../Caption")
	var slide := func(value: float) -> void:
		settings.set(key, value / factor)
		caption.text = text % roundi(value)
	slider.value = settings.get(key) * factor
	slider.value_changed.connect(slide)
	slide.call(slider.value)


func _on_item_selected(index: int) -> void:
	activity_picked.emit(_menu.get_item_metadata(index))
