// 1 on a line at each whole number, and 0 between them.
float seam(float at, float width) {
    return 1.0 - smoothstep(0.0, width, abs(fract(at + 0.5) - 0.5));
}

// The cases are those of Finish, in order.
float pattern(float finish) {
    if (finish < 0.5) return 1.0;
    if (finish < 1.5) return 0.92 + 0.16 * scatter(vec2(floor(uv.y * 3.5), 7.0)) - 0.3 * seam(uv.y * 3.5, 0.16);
    if (finish < 2.5) {
        float joints = max(seam(uv.x / 4.0, 0.016), seam(uv.y / 4.0 + 0.5, 0.02));
        return 0.88 + 0.07 * scatter(floor(uv / 4.0 + vec2(0, 0.5))) + 0.09 * noise(uv * 0.7) - 0.16 * joints;
    }
    if (finish < 3.5) return 0.82 + 0.18 * sin(6.2832 * (uv.x + uv.y * 3.0));
    if (finish < 4.5) return 0.92 + 0.1 * sin(uv.x * 18.0);
    return 0.18 + 0.82 * smoothstep(-0.2, 0.2, sin((uv.x + uv.y) * 6.0));
}

void main() {
    vec3 normal = normalize(surface.xyz);
    float sun = max(dot(normal, Sun), 0.0) * sunlight(place, normal);
    vec3 sky = mix(vec3(0.40, 0.40, 0.42), vec3(0.50, 0.57, 0.68), normal.y * 0.5 + 0.5) + 0.08 * normal.z;
    float gloss = pow(max(dot(normal, normalize(Sun + normalize(Eye - place))), 0.0), 60.0);
    vec3 shade = color.rgb * pattern(surface.w) * (sky + vec3(0.62, 0.53, 0.38) * sun) + 0.12 * gloss * sun;
    // What is under water fades into its colour.
    gl_FragColor = vec4(hazed(mix(shade, vec3(0.03, 0.2, 0.28), smoothstep(0.0, 1.8, -place.y))), 1.0);
}
