extends "res://kit_case.gd"
## A scene test that works the demo through its own controls.

## The first entries of the demo's menu.
enum { FREE_DRIVE, RACE, FOOTBALL, TOWN, HEAD_ON }

const DEMO = preload("res://demo/demo.tscn")
const Keyboard = preload("res://support/keyboard.gd")
const LOOPBACK = "127.0.0.1"

var demo


## Opens the demo, and returns the run of an activity once that has started.
func open(activity = FREE_DRIVE):
	demo = DEMO.instantiate()
	demo.arguments = []
	demo.endpoint.bind_address = LOOPBACK
	add_child(demo)
	if activity != FREE_DRIVE:
		pick(activity)
	await demo.activity.screens_changed
	return demo.activity.game.run


func control(called):
	return demo.find_child(called, true, false)


func pick(index):
	control("Activity").select(index)
	control("Activity").item_selected.emit(index)
