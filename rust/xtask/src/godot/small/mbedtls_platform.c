/* Godot's core compiles this file, and neither of these two. */
#include "platform.c"
#include "platform_util.c"
