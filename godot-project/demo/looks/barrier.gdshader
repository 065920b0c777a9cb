// Red and white chevrons on concrete.
shader_type spatial;

varying vec3 local;
varying float is_top;

void vertex() {
	local = VERTEX;
	is_top = step(0.5, NORMAL.y);
}

void fragment() {
	float phase = (local.x + abs(local.y)) / 2.8;
	float edge = fwidth(phase) + 1e-4;
	float stripe = smoothstep(0.25 - edge, 0.25 + edge, abs(fract(phase) - 0.5));
	ALBEDO = mix(mix(vec3(0.75, 0.16, 0.14), vec3(0.88), stripe), vec3(0.62), is_top);
	ROUGHNESS = 0.9;
}
