@tool
extends ConfirmationDialog
## Lets one choose a node of a vehicle's scene, and then one of that node's properties.

signal picked(property: SyncedProperty)

const ReplicaOffers := preload("offers.gd")

const BUILT_IN_NOTE := (
	"A VehicleBody3D's steering, engine_force and brake are sent by themselves only while "
	+ "controls is empty. List them too, unless your script sets them from the other controls."
)
const RANGE_NOTE := "Values are clamped to the range, which you can change afterwards."

var _replica: VehicleReplica
var _is_control: bool
var _nodes := Tree.new()
var _filter := LineEdit.new()
var _properties := Tree.new()


func _init(replica: VehicleReplica, is_control: bool) -> void:
	_replica = replica
	_is_control = is_control
	title = "Add a Control" if is_control else "Add a Synced Property"
	ok_button_text = "Add"
	var body := ReplicaOffers.body_of(replica)
	var ends_built_in := is_control and body is VehicleBody3D and replica.controls.is_empty()
	_lay_out(BUILT_IN_NOTE if ends_built_in else RANGE_NOTE)
	_nodes.item_selected.connect(_show_properties)
	_filter.text_changed.connect(_show_properties.unbind(1))
	_properties.item_activated.connect(get_ok_button().pressed.emit)
	register_text_enter(_filter)
	confirmed.connect(_on_confirmed)
	confirmed.connect(queue_free)
	canceled.connect(queue_free)
	# The inputs of a body with no script are in that of the scene's root, as on a sphere car.
	var root := replica.owner if replica.owner else replica
	_add_node(root, null, body if body.get_script() or not root.get_script() else root)
	about_to_popup.connect(_filter.grab_focus, CONNECT_DEFERRED)


func _lay_out(note_text: String) -> void:
	_filter.placeholder_text = "Filter Properties"
	_filter.clear_button_enabled = true
	_properties.columns = 2
	_properties.hide_root = true
	_properties.select_mode = Tree.SELECT_ROW
	_properties.set_column_expand_ratio(0, 2)
	var note := Label.new()
	note.text = note_text
	note.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	note.custom_minimum_size.x = 400.0
	var right := VBoxContainer.new()
	right.size_flags_stretch_ratio = 2.0
	for part: Control in [_filter, _properties, note]:
		right.add_child(part)
	_properties.size_flags_vertical = Control.SIZE_EXPAND_FILL
	var panes := HSplitContainer.new()
	for pane: Control in [_nodes, right]:
		pane.size_flags_horizontal = Control.SIZE_EXPAND_FILL
		panes.add_child(pane)
	add_child(panes)


func _add_node(node: Node, parent: TreeItem, first_choice: Node) -> void:
	var item := _nodes.create_item(parent)
	item.set_text(0, node.name)
	item.set_metadata(0, node)
	var theme := EditorInterface.get_editor_theme()
	if theme.has_icon(node.get_class(), &"EditorIcons"):
		item.set_icon(0, theme.get_icon(node.get_class(), &"EditorIcons"))
	if node == first_choice:
		item.select(0)
	for child in node.get_children():
		if child is not VehicleReplica:
			_add_node(child, item, first_choice)


func _show_properties() -> void:
	_properties.clear()
	var list := _properties.create_item()
	var node: Node = _nodes.get_selected().get_metadata(0)
	var offers := ReplicaOffers.of(node, ReplicaOffers.body_of(_replica), _is_control)
	for offer in ReplicaOffers.unlisted(offers, _replica):
		var label := offer.path.get_slice(":", 1) if ":" in offer.path else offer.path
		var matches := _filter.text.is_empty() or label.containsn(_filter.text.replace(" ", "_"))
		if matches and not (_is_control and offer.reliable):
			var item := _properties.create_item(list)
			item.set_text(0, label)
			item.set_text(1, _describe(offer))
			item.set_metadata(0, offer)
	get_ok_button().disabled = list.get_child_count() == 0
	if list.get_child_count() > 0:
		list.get_first_child().select(0)


func _on_confirmed() -> void:
	if _properties.get_selected():
		picked.emit(_properties.get_selected().get_metadata(0))


func _describe(offer: SyncedProperty) -> String:
	if offer.reliable:
		return "reliable"
	if offer.interpolation == SyncedProperty.INTERPOLATION_ROTATION:
		return "a rotation"
	if not _is_control and [offer.min_value, offer.max_value] == [-1.0, 1.0]:
		return "any value"
	return "%s to %s" % [String.num(offer.min_value, 2), String.num(offer.max_value, 2)]
