extends CPUParticles3D
## Puffs that rise from a tyre while it is emitting, and stay behind.


func _init() -> void:
	emitting = false
	amount = 32
	lifetime = 1.1
	direction = Vector3.UP
	spread = 50.0
	gravity = Vector3.UP * 0.4
	initial_velocity_min = 0.4
	initial_velocity_max = 1.3
	cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	scale_amount_curve = Curve.new()
	scale_amount_curve.add_point(Vector2(0.0, 0.35))
	scale_amount_curve.add_point(Vector2(1.0, 1.0))
	color_ramp = _fading(0.5)

	var puff := GradientTexture2D.new()
	puff.gradient = _fading(1.0)
	puff.fill = GradientTexture2D.FILL_RADIAL
	puff.fill_from = Vector2(0.5, 0.5)
	puff.fill_to = Vector2(1.0, 0.5)
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.billboard_mode = BaseMaterial3D.BILLBOARD_PARTICLES
	material.billboard_keep_scale = true
	material.vertex_color_use_as_albedo = true
	material.albedo_texture = puff
	var quad := QuadMesh.new()
	quad.size = Vector2(2.0, 2.0)
	quad.material = material
	mesh = quad


static func _fading(opacity: float) -> Gradient:
	var gradient := Gradient.new()
	gradient.colors = [Color(0.95, 0.95, 0.95, opacity), Color(0.95, 0.95, 0.95, 0.0)]
	return gradient
