extends SceneTree
## A process that plays the search's runs. It gets the command's own arguments.

const TunerLaunch := preload("launch.gd")
const TunerProfileValues := preload("profile_values.gd")
const KitSurvey := preload("../test_kit/survey.gd")
const TunerTrials := preload("trials.gd")
const KitVehicle := preload("../test_kit/vehicle.gd")

var _tuner := VehicleTunerInternal.new()
var _options: Dictionary
var _vehicle: KitVehicle
var _profile: ReplicaProfile


func _initialize() -> void:
	_tuner.watch_parent()
	await process_frame
	_options = JSON.parse_string(_tuner.parse(OS.get_cmdline_user_args())).options
	_reply({"started": true})
	var problem := await _load_vehicle()
	if not problem:
		problem = _load_profile()
	if problem:
		_reply({"problem": problem})
		return
	_reply({"vehicle": {"description": _describe(), "values": TunerProfileValues.read(_profile)}})
	var trials := TunerTrials.new(_vehicle, _options)
	root.add_child(trials)
	while true:
		var job: Dictionary = JSON.parse_string(_tuner.next_job())
		var profiles: Array[ReplicaProfile] = []
		profiles.assign(job.profiles.map(TunerProfileValues.build))
		_reply(await trials.play(job.trial, profiles))


func _load_vehicle() -> String:
	var scene := _load(_options.scene) as PackedScene
	if not scene:
		return "%s is missing, damaged or no scene. Give the vehicle's .tscn" % _options.scene
	var driver: Object
	if _options.driver:
		var script := _load(_options.driver) as Script
		driver = script.call("new") if script and script.can_instantiate() else null
		if not driver or driver.get_method_argument_count("drive") != 3:
			return "%s is no script with drive(body, speed, turn_rate). Add that" % _options.driver
	var survey := KitSurvey.new()
	root.add_child(survey)
	_vehicle = await survey.measure(scene, driver)
	return "cannot tune %s: %s" % [_options.scene, _vehicle.problem] if _vehicle.problem else ""


func _load_profile() -> String:
	_profile = _vehicle.profile if _vehicle.profile else ReplicaProfile.new()
	if _options.profile:
		_profile = _load(_options.profile) as ReplicaProfile
	if not _profile:
		return (
			"%s is missing, damaged or no ReplicaProfile. Give a profile's .tres" % _options.profile
		)
	var values := TunerProfileValues.read(_profile)
	for key in values:
		if not is_finite(values[key]):
			return "the starting profile's %s is %s. Set it to a number" % [key, values[key]]
	return ""


func _load(path: String) -> Resource:
	return (
		load(TunerLaunch.resolve(path))
		if ResourceLoader.exists(TunerLaunch.resolve(path))
		else null
	)


func _describe() -> String:
	var size := _vehicle.size
	var driving := "driven by %s" % _options.driver if _options.driver else str(_vehicle.driver)
	return (
		"%.1f × %.1f × %.1f m, %.0f kg, staged at %.0f%% of a road car's speeds, %s"
		% [size.x, size.y, size.z, _vehicle.mass, _vehicle.pace * 100.0, driving]
	)


func _reply(message: Dictionary) -> void:
	_tuner.reply(JSON.stringify(message, "", false, true))
