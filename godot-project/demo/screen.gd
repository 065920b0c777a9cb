extends RefCounted
## What one peer's part of the window shows.

var title: String
var colour: Color
var world: World3D
## The vehicle that the camera follows.
var subject: Node3D
## Something else that the camera keeps in the picture, if anything.
var companion: Node3D
## The direction in which the camera looks, in radians. When NAN, it turns with the subject.
var camera_heading := NAN
## How far the camera is above the subject, in metres, before it backs away for a companion.
var camera_height := 3.0
## Takes this screen, and returns a [Control] to lay over its picture. It may be unset.
var create_hud: Callable
## Returns the text of the readout.
var readout: Callable
