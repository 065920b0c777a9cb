class_name Job
extends Node
