#version 100
// Every fragment shader starts with this.
precision highp float;

varying vec3 place;
varying vec4 surface;
varying vec2 uv;
varying vec4 color;

uniform mat4 SunMatrix;
uniform vec3 Sun;
uniform vec3 Eye;
uniform float ShadowSize;
uniform float Seconds;
uniform sampler2D ShadowMap;

float scatter(vec2 cell) {
    vec2 mixed = fract(cell * vec2(0.1031, 0.1137));
    mixed += dot(mixed, mixed.yx + 33.33);
    return fract((mixed.x + mixed.y) * mixed.x);
}

float noise(vec2 at) {
    vec2 cell = floor(at), share = smoothstep(0.0, 1.0, fract(at));
    return mix(mix(scatter(cell), scatter(cell + vec2(1, 0)), share.x),
               mix(scatter(cell + vec2(0, 1)), scatter(cell + vec2(1, 1)), share.x), share.y);
}

float isLit(vec2 texel, float depth) {
    return step(depth, dot(texture2D(ShadowMap, (texel + 0.5) / ShadowSize).rg, vec2(1.0, 1.0 / 255.0)));
}

// From 0 in shadow to 1 in the sun, blended between four texels.
float sunlight(vec3 at, vec3 normal) {
    // Stepping a texel or two off the surface keeps it from shading itself.
    vec3 seen = (SunMatrix * vec4(at + normal * 110.0 / ShadowSize, 1.0)).xyz * 0.5 + 0.5;
    vec2 texel = floor(seen.xy * ShadowSize - 0.5), share = fract(seen.xy * ShadowSize - 0.5);
    float depth = seen.z - 0.0003;
    float lit = mix(mix(isLit(texel, depth), isLit(texel + vec2(1, 0), depth), share.x),
                    mix(isLit(texel + vec2(0, 1), depth), isLit(texel + vec2(1, 1), depth), share.x), share.y);
    return max(lit, smoothstep(0.47, 0.5, max(abs(seen.x - 0.5), abs(seen.y - 0.5))));
}

vec3 hazed(vec3 shade) {
    return mix(shade, vec3(0.72, 0.80, 0.86), 0.8 * smoothstep(36.0, 68.0, distance(place, Eye)));
}
