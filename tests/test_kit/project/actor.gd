class_name Actor
extends Node
