class_name Vehicle
extends Node
