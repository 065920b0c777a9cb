extends Node
## The checks and waits of a [VehicleReplicaTest].
##
## A failed check does not end the test. The process that started this one reads the lines that
## begin with "[lb]case]".

## How many checks the test has made. A test that makes none fails.
var checks_made := 0


## Fails the test with [param message] unless [param condition] holds.
func check(condition: bool, message: String) -> void:
	checks_made += 1
	if not condition:
		print("[case] failed: ", message.replace("\n", "\\n"))


## Prints [param value], and fails the test unless it is below [param limit].
func check_less(value: float, limit: float, label: String) -> void:
	_check_measure(value < limit, "%s: %s (must be below %s)" % [label, _brief(value), limit])


## Prints [param value], and fails the test unless it is above [param limit].
func check_greater(value: float, limit: float, label: String) -> void:
	_check_measure(value > limit, "%s: %s (must be above %s)" % [label, _brief(value), limit])


## Fails the test unless the two values are equal.
func check_equal(actual: Variant, expected: Variant, label: String) -> void:
	var equal: bool = _kind_of(actual) == _kind_of(expected) and actual == expected
	check(equal, "%s: %s (must be %s)" % [label, _describe(actual), _describe(expected)])


## Requires exactly one error or warning with [param substring] in it, at any time in the test.
## Each further call with the same text requires one more. This counts as a check.
func expect_message(substring: String) -> void:
	checks_made += 1
	print("[case] expects: ", JSON.stringify(substring))


## Waits for [param count] physics ticks. It resumes just before [method Node._physics_process].
func ticks(count: int) -> void:
	for _tick in count:
		await get_tree().physics_frame


## Waits for [param duration] of simulated time, to the nearest tick.
func seconds(duration: float) -> void:
	await ticks(roundi(duration * Engine.physics_ticks_per_second / Engine.time_scale))


func _check_measure(within_limit: bool, description: String) -> void:
	if within_limit:
		print(description)
	check(within_limit, description)


## Comparing values of different kinds would be a script error.
func _kind_of(value: Variant) -> int:
	match typeof(value):
		TYPE_INT:
			return TYPE_FLOAT
		TYPE_STRING_NAME:
			return TYPE_STRING
		TYPE_NIL:
			return TYPE_OBJECT
	return typeof(value)


func _brief(value: float) -> String:
	return String.num(value, 4) if absf(value) >= 0.01 else String.num(value, 7)


func _describe(value: Variant) -> String:
	return '"%s"' % value if value is String else str(value)
