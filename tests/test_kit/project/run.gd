class_name Run
extends Node
