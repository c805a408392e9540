#version 330

uniform sampler2D samples;  // `count` images of one exposure, one above another
uniform int count, height;
uniform float gain;

out vec4 pixel;

void main() {
    vec3 total = vec3(0.0);
    for (int i = 0; i < count; i++) {
        total += texelFetch(samples, ivec2(gl_FragCoord.xy) + ivec2(0, i * height), 0).rgb;
    }
    pixel = vec4(gain * sqrt(total / float(count)), 1.0);  // a gamma of 2, as in surface.vert
}
