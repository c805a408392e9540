#version 330

uniform sampler2DArray patterns;
uniform mat4 room_to_camera;

in vec3 place, facing;
in vec2 uv;
in vec4 first, second;
flat in vec2 pattern_id;

out vec4 brightness;

void main() {
    vec4 pattern = texture(patterns, vec3(uv, pattern_id.x));
    // Near infrared follows red, and dyes absorb less of it.
    float reflectance = sqrt(min(mix(first.r, second.r, pattern.a) * 2.0 * pattern.r, 1.0));
    vec3 seen = (room_to_camera * vec4(place, 1.0)).xyz;
    float cosine = abs(dot(normalize(mat3(room_to_camera) * facing), normalize(seen)));
    brightness = vec4(reflectance * cosine / dot(seen, seen));
}
