class_name Stage
extends Node
