@tool
extends AcceptDialog
## The tuner's window. It runs the headless command, so the editor stays free meanwhile, and a
## search goes on while the window is closed.

const TunerJob := preload("job.gd")
const TunerLaunch := preload("launch.gd")
const TunerPathField := preload("path_field.gd")

## What the command calls each entry of the menu of lines.
const LINES: Array[String] = ["wired", "wifi", "mobile", "congested", "satellite"]
const ENDINGS: Dictionary[int, String] = {
	0: "Saved a better profile. Give it to the VehicleReplica.",
	3: "Nothing better was found, and nothing was saved."
}

@onready var _job: TunerJob = %Job
@onready var _scene: TunerPathField = %Scene
@onready var _out: TunerPathField = %Out
@onready var _progress: ProgressBar = %Progress
@onready var _status: Label = %Status
@onready var _report: TextEdit = %Report
@onready var _start: Button = %Start
@onready var _cancel: Button = %Cancel
@onready var _overwrite: ConfirmationDialog = %Overwrite


## Shows the window for the vehicle scene at [param scene_path]. It must be in the tree. A search
## that is under way stays on show.
func open(scene_path: String) -> void:
	if not _job.is_running() and scene_path != _scene.text:
		_scene.text = scene_path
		_out.text = scene_path.get_basename() + "_profile.tres" if scene_path else ""
		_show_state("The tuner uses the scene as it was last saved.")
	var editor := _editor()
	if editor:
		_report.add_theme_font_override("font", get_theme_font("source", "EditorFonts"))
	popup_centered_clamped(Vector2(760, 820) * (editor.call("get_editor_scale") if editor else 1.0))


func _on_start_pressed() -> void:
	if not _scene.text or not _out.text:
		_show_state("Choose a saved vehicle scene, and a file to save the profile as.")
	elif FileAccess.file_exists(TunerLaunch.resolve(_out.text)):
		_overwrite.dialog_text = "%s exists.\nReplace it if a better profile is found?" % _out.text
		_overwrite.popup_centered()
	else:
		_begin(false)


func _begin(may_overwrite: bool) -> void:
	var arguments := PackedStringArray(["--scene=" + _scene.text, "--out=" + _out.text])
	arguments.append("--round-trip=%s" % %RoundTrip.value)
	arguments.append("--jitter=%s" % %Jitter.value)
	arguments.append("--loss=%s" % %Loss.value)
	arguments.append("--line=" + LINES[%Line.selected])
	arguments.append("--seconds=%d" % %Seconds.value)
	if %Profile.text:
		arguments.append("--profile=" + %Profile.text)
	if %Driver.text:
		arguments.append("--driver=" + %Driver.text)
	for drive: String in %Drives.text.split(";", false):
		arguments.append("--drive=" + drive.strip_edges())
	if may_overwrite:
		arguments.append("--overwrite")
	_job.start(arguments)
	if _job.is_running():
		_show_state("Starting")


func _on_cancel_pressed() -> void:
	_job.cancel()
	_show_state("Cancelled.")


func _on_job_progressed(percent: int, step: String) -> void:
	_progress.value = percent
	_status.text = step


func _on_job_finished(code: int, text: String) -> void:
	_show_state(ENDINGS.get(code, "The tuner has stopped with an error."), text)
	_progress.value = 100.0 if code in ENDINGS else 0.0
	if code == 0 and _editor():
		var path := TunerLaunch.resolve(_out.text)
		if ResourceLoader.has_cached(path):
			# Or the editor would save the old values over the new.
			ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_REPLACE)
		_editor().call("get_resource_filesystem").scan()


func _show_state(status: String, report: String = "") -> void:
	_status.text = status
	_report.text = report
	_progress.value = 0.0
	_start.disabled = _job.is_running()
	_cancel.disabled = not _job.is_running()


static func _editor() -> Object:
	return Engine.get_singleton("EditorInterface") if Engine.is_editor_hint() else null
