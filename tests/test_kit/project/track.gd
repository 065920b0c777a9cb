class_name Track
extends Node
