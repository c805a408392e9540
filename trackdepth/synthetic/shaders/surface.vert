#version 330

uniform mat4 room_to_camera, camera_to_clip;
uniform float shutter;  // from 0 as it opens to 1 as it closes

in vec3 opened, closed, normal;
in vec4 uv_pattern_id, color_gloss, accent_glow;

out vec3 place, facing;
out vec2 uv;
out float depth;
out vec4 first, second;  // linear colours, with gloss and glow
flat out vec2 pattern_id;

void main() {
    place = mix(opened, closed, shutter);
    facing = normal;
    uv = uv_pattern_id.xy;
    pattern_id = uv_pattern_id.zw;
    first = vec4(color_gloss.rgb * color_gloss.rgb, color_gloss.a);
    second = vec4(accent_glow.rgb * accent_glow.rgb, accent_glow.a);
    vec4 seen = room_to_camera * vec4(place, 1.0);
    depth = seen.z;
    gl_Position = camera_to_clip * seen;
}
