// A box with bright edges, through which other boxes show.
shader_type spatial;
render_mode unshaded, cull_disabled, depth_draw_never;

uniform vec3 colour : source_color;
uniform vec3 half_size;
uniform float fill;

varying vec3 place;

void vertex() {
	VERTEX *= half_size * 2.0;
	place = VERTEX;
}

void fragment() {
	vec3 pixels = (half_size - abs(place)) / max(fwidth(place), vec3(1e-5));
	// A face is at its own side of the box throughout.
	vec3 face = step(half_size - abs(place), vec3(1e-4));
	pixels += face * 1e4;
	float edge = 1.0 - smoothstep(1.0, 2.2, min(pixels.x, min(pixels.y, pixels.z)));
	ALBEDO = colour * mix(0.6 + 0.4 * face.y - 0.15 * face.z, 1.0, edge);
	ALPHA = FRONT_FACING ? max(edge, fill) : edge * 0.3;
}
