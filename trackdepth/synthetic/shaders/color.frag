#version 330

uniform sampler2DArray patterns;
uniform sampler2DShadow shadows;
uniform mat4 room_to_shadow;
uniform vec3 eye, toward_lamp, lamp, ambient, room_low, room_high;

in vec3 place, facing;
in vec2 uv;
in vec4 first, second;
flat in vec2 pattern_id;

out vec4 radiance;

const float SHADOW_LIFT_M = 0.025;  // keeps a surface out of its own shadow
const float CORNER_SHADE_M = 0.35;

float lamp_visibility(vec3 n) {
    vec3 spot = (room_to_shadow * vec4(place + SHADOW_LIFT_M * (n + toward_lamp), 1.0)).xyz;
    float beyond_map = smoothstep(0.85, 1.0, max(abs(spot.x), abs(spot.y)));
    return max(texture(shadows, 0.5 + 0.5 * spot), beyond_map);
}

// Less light reaches a surface near a wall or floor that it stands across.
float openness(vec3 n) {
    vec3 clearance = max(min(place - room_low, room_high - place), 0.0);
    vec3 kept = 1.0 - 0.4 * (1.0 - abs(n)) * CORNER_SHADE_M / (CORNER_SHADE_M + 2.0 * clearance);
    return kept.x * kept.y * kept.z;
}

void main() {
    vec4 pattern = texture(patterns, vec3(uv, pattern_id.x));
    vec3 albedo = mix(first.rgb, second.rgb, pattern.a) * 2.0 * pattern.rgb;
    vec3 n = normalize(facing), toward_eye = normalize(eye - place);
    vec3 direct = lamp * max(dot(n, toward_lamp), 0.0) * lamp_visibility(n);
    vec3 scattered = ambient * openness(n) * (0.7 + 0.15 * n.y + 0.3 * abs(dot(n, toward_eye)));
    float highlight = first.a * pow(max(dot(n, normalize(toward_lamp + toward_eye)), 0.0), 32.0);
    radiance = vec4(albedo * (direct + scattered + second.a) + highlight * direct, 1.0);
}
