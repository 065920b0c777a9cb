// Lines every metre and every ten, which fade towards the rim of the plane.
shader_type spatial;
render_mode unshaded, cull_disabled, depth_draw_never;

varying vec2 place;

float lines(vec2 at) {
	vec2 width = fwidth(at);
	vec2 pixels = abs(fract(at - 0.5) - 0.5) / width;
	float crowding = smoothstep(0.05, 0.3, max(width.x, width.y));
	return (1.0 - min(min(pixels.x, pixels.y), 1.0)) * (1.0 - crowding);
}

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xz;
}

void fragment() {
	float fade = 1.0 - smoothstep(0.1, 0.5, length(UV - 0.5));
	ALBEDO = vec3(0.6, 0.65, 0.75);
	ALPHA = max(lines(place) * 0.14, lines(place / 10.0) * 0.35) * fade;
}
