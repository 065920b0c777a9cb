extends PanelContainer
## Asks where to host or to join. It frees itself, and so gives the keys back to the driver.

## The endpoint holds the user's choice.
signal confirmed

const Endpoint := preload("../online/endpoint.gd")

## Set these before the dialog enters the tree.
var endpoint: Endpoint
var problem := ""

@onready var _address: LineEdit = %Address
@onready var _game: OptionButton = %Game
@onready var _port: SpinBox = %Port
@onready var _websocket: CheckButton = %WebSocket


func _ready() -> void:
	_address.text = endpoint.address
	_game.select(endpoint.game)
	_port.min_value = Endpoint.FIRST_PORT
	_port.max_value = Endpoint.LAST_PORT
	_port.value = endpoint.port
	_websocket.button_pressed = endpoint.websocket
	(%Problem as Label).text = problem
	(%Problem as Label).visible = not problem.is_empty()
	(%Host as Button).pressed.connect(_confirm.bind(Endpoint.Role.HOST))
	(%Join as Button).pressed.connect(_confirm.bind(Endpoint.Role.JOIN))
	(%Cancel as Button).pressed.connect(queue_free)
	_address.text_submitted.connect(_confirm.bind(Endpoint.Role.JOIN).unbind(1))


func _confirm(role: Endpoint.Role) -> void:
	if _port.get_line_edit().has_focus():
		_port.apply()
	endpoint.role = role
	endpoint.address = _address.text.strip_edges()
	endpoint.game = _game.selected as Endpoint.Game
	endpoint.port = roundi(_port.value)
	endpoint.websocket = _websocket.button_pressed
	queue_free()
	confirmed.emit()
