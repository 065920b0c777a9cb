class_name Car
extends Node
