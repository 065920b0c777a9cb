extends TextureRect
## Draws one peer's world, with its title and readout.

const ChaseCamera := preload("chase_camera.gd")
const Screen := preload("../screen.gd")

## Set it before the view enters the tree.
var screen: Screen

@onready var _viewport: SubViewport = %Viewport
@onready var _readout: Label = %Readout


func _ready() -> void:
	(%Title as Label).text = screen.title
	(%Swatch as ColorRect).color = screen.colour
	var camera := ChaseCamera.new()
	camera.screen = screen
	_viewport.world_3d = screen.world
	_viewport.add_child(camera)
	if "llvmpipe" in RenderingServer.get_video_adapter_name():
		# Software rendering is slow enough without it.
		_viewport.msaa_3d = Viewport.MSAA_DISABLED
	if screen.create_hud:
		add_child(screen.create_hud.call(screen))
	texture = _viewport.get_texture()
	resized.connect(_fit)
	get_viewport().size_changed.connect(_fit)


func _process(_delta: float) -> void:
	_readout.text = screen.readout.call()


## Renders at the window's own resolution, however the interface is scaled.
func _fit() -> void:
	if is_inside_tree():
		_viewport.size = Vector2i(size * get_viewport().get_final_transform().get_scale()).maxi(2)
