extends RefCounted
## Saves a tuned profile and its report. Each call returns its problem, or an empty string.

const TunerProfileValues := preload("profile_values.gd")

var path: String

var _may_overwrite: bool
var _draft: String


func _init(out: String, may_overwrite: bool) -> void:
	path = out
	_may_overwrite = may_overwrite
	_draft = path.get_base_dir().path_join(".tuning-%d.tres" % OS.get_process_id())


## Finds out before the search whether its result can be saved.
func check() -> String:
	if path.get_extension() != "tres" or DirAccess.dir_exists_absolute(path):
		return "%s is no name for a profile. Give --out a file name that ends in .tres" % path
	if FileAccess.file_exists(path):
		if not _may_overwrite:
			return "%s exists. Give another --out, or add --overwrite" % path
		if 'type="ReplicaProfile"' not in _header(path):
			return "%s is not a ReplicaProfile, so it is not replaced. Give another --out" % path
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	var problem := _write(_draft, "")
	DirAccess.remove_absolute(_draft)
	return problem


func save(values: Dictionary, report: String) -> String:
	# A file that has appeared during the search is nobody's to replace.
	var wanted := path
	var number := 1
	while FileAccess.file_exists(path) and not _may_overwrite:
		number += 1
		path = "%s_%d.tres" % [wanted.get_basename(), number]
	var error := ResourceSaver.save(TunerProfileValues.build(values), _draft)
	if error != OK:
		return _cannot_write(error)
	var text := FileAccess.get_file_as_string(_draft)
	if FileAccess.file_exists(path):
		# Scenes know the old profile by its UID.
		text = _header(path) + text.substr(text.find("\n"))
	var problem := _replace(path, text)
	return problem if problem else _replace(path.get_basename() + ".report.md", report)


func _replace(target: String, text: String) -> String:
	var problem := _write(_draft, text)
	if not problem:
		var error := DirAccess.rename_absolute(_draft, target)
		problem = "" if error == OK else _cannot_write(error)
	DirAccess.remove_absolute(_draft)
	return problem


func _write(target: String, text: String) -> String:
	var file := FileAccess.open(target, FileAccess.WRITE)
	if not file:
		return _cannot_write(FileAccess.get_open_error())
	file.store_string(text)
	file.close()
	return "" if FileAccess.get_file_as_string(target) == text else _cannot_write(FAILED)


func _cannot_write(error: Error) -> String:
	var cause := "cannot write in %s: %s" % [path.get_base_dir(), error_string(error)]
	return cause + ". Give --out a folder that you can write to"


static func _header(file_path: String) -> String:
	var file := FileAccess.open(file_path, FileAccess.READ)
	return file.get_line() if file else ""
