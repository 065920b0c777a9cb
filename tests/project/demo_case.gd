extends "res://kit_case.gd"
## A scene test that works the demo through its own controls.

## The first entries of the demo's menu.
enum { RACE, FREE_DRIVE, FOOTBALL, TOWN, HEAD_ON }

const DEMO = preload("res://demo/demo.tscn")
const Keyboard = preload("res://support/keyboard.gd")
const LOOPBACK = "127.0.0.1"

var demo


## Opens the demo, and returns an activity's run once that has started, or the user's race.
func open(activity = FREE_DRIVE):
	demo = DEMO.instantiate()
	demo.arguments = []
	demo.endpoint.bind_address = LOOPBACK
	add_child(demo)
	if activity != RACE:
		pick(activity)
	await demo.activity.screens_changed
	if activity != RACE:
		return demo.activity.game.run
	await demo.activity.races[2].loaded
	return demo.activity.races[2]


func control(called):
	return demo.find_child(called, true, false)


func pick(index):
	control("Activity").select(index)
	control("Activity").item_selected.emit(index)
