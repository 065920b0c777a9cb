// Grass, with a round paved area at the origin and straight roads through it.
shader_type spatial;
render_mode specular_disabled;

const float ROAD_HALF_WIDTH = 6.0;
const float GRID = 10.0;

uniform float paved_radius = 50.0;
uniform int road_count = 0;
uniform vec2 roads[3];
uniform vec3 grass : source_color = vec3(0.36, 0.52, 0.25);
uniform vec3 asphalt : source_color = vec3(0.3, 0.31, 0.33);
uniform vec3 paint : source_color = vec3(0.88, 0.88, 0.84);
uniform vec3 kerb : source_color = vec3(0.66, 0.65, 0.6);

varying vec2 spot;

// How much of this pixel is within half_width of the place where offset is 0.
float line(float offset, float half_width) {
	float pixel = fwidth(offset) + 1e-5;
	float from = max(offset - pixel / 2.0, -half_width);
	float to = min(offset + pixel / 2.0, half_width);
	return max(to - from, 0.0) / pixel;
}

// The same for a line at every multiple of spacing.
float lines(float offset, float spacing, float half_width) {
	float pixel = fwidth(offset) + 1e-5;
	vec2 ends = offset + half_width + vec2(-0.5, 0.5) * pixel;
	vec2 covered = floor(ends / spacing) * 2.0 * half_width + min(mod(ends, spacing), 2.0 * half_width);
	return clamp((covered.y - covered.x) / pixel, 0.0, 1.0);
}

void vertex() {
	spot = VERTEX.xz;
}

void fragment() {
	// Distances are negative on the asphalt.
	float from_circle = length(spot) - paved_radius;
	float from_asphalt = from_circle;
	float lanes = 0.0;
	for (int index = 0; index < road_count; index++) {
		float along = dot(spot, roads[index]);
		float across = abs(dot(spot, vec2(roads[index].y, -roads[index].x)));
		from_asphalt = min(from_asphalt, across - ROAD_HALF_WIDTH);
		lanes = max(lanes, line(across - 2.0, 0.07) * lines(along, 6.0, 1.25));
	}

	vec2 grid = vec2(lines(spot.x, GRID, 0.07), lines(spot.y, GRID, 0.07));
	vec2 near_node = vec2(lines(spot.x, GRID, 0.7), lines(spot.y, GRID, 0.7));
	float crosses = max(grid.x * near_node.y, grid.y * near_node.x);
	float marks = road_count > 0 ? lanes : max(crosses, 0.25 * max(grid.x, grid.y));
	marks = max(marks, line(from_asphalt + 0.5, 0.08));

	float chequer = abs(lines(spot.x, GRID, GRID / 4.0) - lines(spot.y, GRID, GRID / 4.0));
	vec3 paved = mix(asphalt * (0.97 + 0.06 * chequer), paint, marks);
	vec3 lawn = grass * (0.96 + 0.08 * lines(spot.x + spot.y, 14.0, 3.5));
	ALBEDO = mix(from_asphalt < 0.2 ? paved : lawn, kerb, line(from_asphalt - 0.2, 0.2));
}
