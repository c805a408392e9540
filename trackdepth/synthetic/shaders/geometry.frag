#version 330

in float depth;
in vec4 first, second;
flat in vec2 pattern_id;

out vec4 depth_id_echo;

void main() {
    // Dark, glossy and glowing surfaces send little of a depth sensor's light back.
    float echo = min(1.0, 4.0 * sqrt(dot(first.rgb, vec3(1.0 / 3.0)))) * (1.0 - 0.5 * first.a);
    depth_id_echo = vec4(depth, pattern_id.y, echo * clamp(1.5 - second.a, 0.0, 1.0), 1.0);
}
