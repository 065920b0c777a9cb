// A white ball with twelve black patches, one at each corner of an icosahedron.
shader_type spatial;

varying vec3 direction;

void vertex() {
	direction = VERTEX;
}

void fragment() {
	vec3 folded = abs(normalize(direction));
	vec3 corner = normalize(vec3(0.0, 1.0, 1.618));
	float nearness = max(dot(folded, corner), max(dot(folded, corner.yzx), dot(folded, corner.zxy)));
	float edge = fwidth(nearness);
	ALBEDO = mix(vec3(0.95), vec3(0.08), smoothstep(0.945 - edge, 0.945 + edge, nearness));
	ROUGHNESS = 0.5;
}
