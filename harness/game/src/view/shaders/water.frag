// A barge's x, its z and its speed.
uniform vec4 Wake0;
uniform vec4 Wake1;

// The slope that one train of waves adds.
vec2 wave(vec2 at, vec2 number, float height) {
    return number * height * cos(dot(at, number) - Seconds * sqrt(2.0 * length(number)));
}

// Foam along the hull, and trailing behind it.
float wake(vec4 barge) {
    vec2 at = place.xz - barge.xy;
    float hull = max(abs(at.y) - 2.15 + max(at.x - 3.4, 0.0) * 1.2, -at.x - 4.7);
    float trail = (1.0 - smoothstep(0.0, 1.0 + barge.z * 1.3, -at.x - 4.7)) * step(at.x, 0.0);
    trail *= (1.0 - smoothstep(1.2, 3.0, abs(at.y))) * min(barge.z * 0.2, 0.8);
    return max(1.0 - smoothstep(0.0, 0.6 + barge.z * 0.08, hull), trail);
}

void main() {
    vec2 at = place.xz + 1.6 * noise(place.xz * 0.45 + Seconds * 0.1);
    vec2 slope = wave(at, vec2(0.5, -1.3), 0.055) + wave(at, vec2(-1.7, -1.9), 0.03)
        + wave(at, vec2(3.1, -2.6), 0.014) + wave(at, vec2(-1.2, -6.3), 0.008);
    vec3 normal = normalize(vec3(-slope.x, 1.0, -slope.y));
    float sun = sunlight(place + vec3(slope.x, 0.0, slope.y), vec3(0, 1, 0));

    float facing = dot(normal, normalize(Eye - place));
    vec3 shade = mix(vec3(0.10, 0.55, 0.60), vec3(0.04, 0.36, 0.52), smoothstep(-2.0, 10.0, place.z));
    shade = mix(shade, vec3(0.62, 0.82, 0.92), 1.3 * pow(1.0 - facing, 2.5));
    shade += 0.2 * smoothstep(0.1, 0.16, slope.y) * smoothstep(0.35, 0.7, noise(at * vec2(1.2, 6.0))) * sun;

    float edge = max(1.0 - smoothstep(-2.0, -1.2, place.z), max(wake(Wake0), wake(Wake1)));
    float foam = smoothstep(0.5, 0.85, edge * (0.55 + 0.7 * noise(at * 2.5 + Seconds * 0.5)));
    shade = mix(shade, vec3(0.93, 0.98, 1.0), foam * 0.8);
    gl_FragColor = vec4(hazed(shade * (0.68 + 0.32 * sun)), 0.84 + 0.16 * foam);
}
