// The GLSL. Light is added up in linear colour.

import { SURFACE } from "#viewer/layer";
import { COLORS } from "#viewer/palette";

const HEAD = `#version 300 es
precision highp float;
precision highp int;
precision highp sampler2DShadow;
${Object.entries(SURFACE)
    .map(([name, value]) => `#define ${name.toUpperCase()} ${value}`)
    .join("\n")}
`;

const LIGHT = `
uniform vec3 eye, sun;
uniform mat4 toShadow;
uniform sampler2DShadow shadows;
uniform float shadowTexel;
uniform vec3 pool, gridOrigin;
uniform float poolRadius, cell;
out vec4 pixel;

const vec3 HAZE = vec3(0.009, 0.014, 0.029);

// The ground and the scenery are lit round the camera's target, and fade into the haze beyond it.
float pooled(vec3 point) {
    float away = length(point.xz - pool.xz) / poolRadius;
    return 1.0 / (1.0 + away * away);
}

float lines(vec2 at) {
    vec2 width = fwidth(at) + 1e-9;
    vec2 near = (1.0 - min(abs(fract(at - 0.5) - 0.5) / width, 1.0)) * (1.0 - smoothstep(0.05, 0.3, width));
    return max(near.x, near.y);
}

float grid(vec3 point) {
    vec2 at = (point.xz + gridOrigin.xz) / cell;
    return 0.35 * lines(at) + 0.5 * lines(at / 10.0);
}

vec3 linear(vec3 color) { return pow(color, vec3(2.2)); }
vec3 encoded(vec3 color) { return pow(max(color, 0.0), vec3(1.0 / 2.2)); }

float sunlight(vec3 point, vec3 normal) {
    vec3 at = (toShadow * vec4(point + normal * 2.5 * shadowTexel, 1.0)).xyz;
    float rim = smoothstep(0.85, 1.0, max(abs(at.x), abs(at.y)));
    if (rim >= 1.0 || abs(at.z) >= 1.0) return 1.0;
    at = at * 0.5 + 0.5;
    vec2 texel = 1.0 / vec2(textureSize(shadows, 0));
    float sum = 0.0;
    for (int tap = 0; tap < 6; tap++) {
        float angle = 2.4 * float(tap);
        vec2 aside = vec2(cos(angle), sin(angle)) * sqrt(float(tap) + 0.5) * 0.7;
        sum += textureLod(shadows, vec3(at.xy + aside * texel, at.z), 0.0);
    }
    return mix(sum / 6.0, 1.0, rim);
}
`;

const VARYINGS = "vec3 point, local, localNormal, facing, drift; $ vec4 tint; flat $ vec4 kind;";

const VERTEX_HEAD = `${HEAD}
in vec3 position, normal, pattern, place, size;
in vec4 color, traits, turn;
uniform mat4 toClip;
out ${VARYINGS.replaceAll("$", "out")}

vec3 turned(vec3 v) { return v + 2.0 * cross(turn.xyz, cross(turn.xyz, v) + turn.w * v); }
`;

export const EDGE_VERTEX = `${VERTEX_HEAD}
uniform vec3 eye;
uniform float pixelSlope;

void main() {
    point = place + turned(position * size);
    vec3 aside = cross(turned(normal * size), eye - point);
    float pixel = (toClip * vec4(point, 1.0)).w * pixelSlope;
    point += aside / (length(aside) + 1e-20) * pixel * (traits.w > 0.0 ? 0.9 : 0.55);
    tint = color;
    kind = traits;
    // It comes a little nearer, to lie on top of its own faces.
    gl_Position = toClip * vec4(mix(point, eye, 2.5 * pixelSlope), 1.0);
}`;

export const SURFACE_VERTEX = `${VERTEX_HEAD}
void main() {
    point = place + turned(position * size);
    local = position;
    localNormal = normal / (length(normal) + 1e-20);
    facing = dot(normal, normal) > 0.0 ? normalize(turned(normal / size)) : vec3(0.0);
    drift = pattern;
    tint = color;
    kind = traits;
    gl_Position = toClip * vec4(point, 1.0);
}`;

const FRAGMENT_HEAD = `${HEAD}\nin ${VARYINGS.replaceAll("$", "in")}`;

export const DEPTH_FRAGMENT = `${HEAD}\nvoid main() {}`;

export const PICK_FRAGMENT = `${FRAGMENT_HEAD}
out vec4 pixel;
void main() {
    int pick = int(kind.x);
    if (pick == 0) discard;
    pixel = vec4(pick & 255, pick >> 8 & 255, pick >> 16, 255) / 255.0;
}`;

export const EDGE_FRAGMENT = `${HEAD}
in vec4 tint;
flat in vec4 kind;
out vec4 pixel;
void main() {
    if (kind.w > 0.0) pixel = vec4(1.0);
    else if (tint.a < 0.99) pixel = vec4(mix(tint.rgb, vec3(1.0), 0.2), min(0.2 + 2.0 * tint.a, 0.8));
    else pixel = vec4(tint.rgb * 0.25, 0.55);
}`;

export const SURFACE_FRAGMENT = `${FRAGMENT_HEAD}
${LIGHT}
uniform float fade, pixelRatio;

vec3 ripples(vec2 at, float blur) {
    vec2 slope = vec2(0.0);
    for (int wave = 0; wave < 7; wave++) {
        vec2 way = vec2(cos(2.4 * float(wave)), sin(2.4 * float(wave)));
        float pitch = 1.1 * pow(1.42, float(wave));
        slope += way * cos(pitch * dot(at + 0.25 * slope, way) + float(wave * wave)) / (1.0 + 9.0 * pitch * blur);
        slope *= 0.9;
    }
    return vec3(slope.x, 0.0, slope.y) * 0.13;
}

void main() {
    int surface = int(kind.y);
    vec3 view = normalize(eye - point);
    vec3 face = normalize(cross(dFdx(point), dFdy(point)));
    vec3 normal = dot(facing, facing) > 0.0 ? normalize(facing) * (gl_FrontFacing ? 1.0 : -1.0) : face;
    vec3 albedo = linear(tint.rgb);
    float alpha = tint.a, gloss = 0.12;

    // Quarters on what is round show it spin. They fade where a pixel would hold several.
    vec3 quarters = clamp(local / (fwidth(local) + 1e-9), -1.0, 1.0);
    float curved = step(1e-4, length(fwidth(localNormal)));
    float strands = (1.0 - abs(sin(3.14159 * drift.x))) * drift.y * (1.0 - smoothstep(0.3, 0.9, fwidth(drift.x)));
    float blur = length(fwidth(point));
    float ruled = grid(point) * smoothstep(0.6, 0.8, normal.y);
    if (surface == SCENERY) albedo *= 1.0 + 0.6 * ruled;
    if (surface == BODY) albedo *= 1.0 - 0.12 * curved * (1.0 + quarters.x * quarters.z);
    if (surface == GLOWING) albedo *= 1.0 - 0.6 * strands;
    if (surface == WATER && local.y > 0.9999) {
        normal = normalize(normal + ripples(point.xz - drift.xz, blur));
        float glance = pow(1.0 - abs(dot(normal, view)), 3.0);
        albedo = mix(albedo * 0.6, vec3(0.2, 0.36, 0.5), glance);
        alpha = 0.55 + 0.35 * glance;
        gloss = 0.5;
    }
    if (kind.z > 0.0) {
        float hatch = smoothstep(0.25, 0.4, abs(fract((gl_FragCoord.x + gl_FragCoord.y) / (7.0 * pixelRatio)) - 0.5));
        albedo = mix(albedo, linear(vec3(${COLORS.asleep.join(", ")})), surface == GLOWING ? 0.45 : 0.85) * (1.0 - 0.16 * hatch);
    }

    float rim = 1.0 - abs(dot(normal, view));
    vec3 color = albedo;
    if (surface == BUBBLE) {
        alpha *= 0.07 + 0.7 * pow(rim, 3.0);
    } else if (surface != FLAT) {
        float lit = max(dot(normal, sun), 0.0);
        lit *= lit > 0.0 ? sunlight(point, face) : 0.0;
        vec3 sky = mix(vec3(0.12, 0.115, 0.12), vec3(0.25, 0.29, 0.37), normal.y * 0.5 + 0.5);
        // A weak light from across gives shape to the sides that the sun misses.
        sky += 0.14 * max(dot(normal, normalize(vec3(sun.z - sun.x, 0.0, -sun.x - sun.z))), 0.0);
        color *= sky + 0.1 * (1.0 - rim) + vec3(0.9, 0.82, 0.7) * lit + (surface == GLOWING ? 0.3 : 0.0);
        color += gloss * lit * pow(max(dot(normal, normalize(sun + view)), 0.0), 48.0);
    }
    if (surface == SCENERY || surface == WATER) color = mix(HAZE, color, 0.08 + 0.92 * pooled(point));
    if (kind.w > 0.0) color = color * 1.15 + 0.02 + 0.25 * pow(rim, 4.0) * float(surface != WATER);
    pixel = vec4(encoded(color), alpha * fade);
}`;

export const BACKDROP_VERTEX = `${HEAD}
uniform vec3 ahead, right, up;
out vec3 ray;
void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
    ray = ahead + corner.x * right + corner.y * up;
    gl_Position = vec4(corner, 0.0, 1.0);
}`;

/** The ground is painted behind everything, so that what falls through it is still seen. */
export const BACKDROP_FRAGMENT = `${HEAD}
${LIGHT}
in vec3 ray;

void main() {
    vec3 way = normalize(ray);
    vec3 color = HAZE * (1.0 - 0.6 * smoothstep(0.0, 0.45, abs(way.y)));
    float travel = (pool.y - eye.y) / way.y;
    vec3 point = eye + way * travel;
    vec3 ground = vec3(0.036, 0.054, 0.096) * (1.0 + grid(point));
    if (travel > 0.0) {
        if (way.y < 0.0) ground *= 0.42 + 0.58 * sunlight(point, vec3(0.0));
        color = mix(color, ground, (way.y < 0.0 ? 1.0 : 0.3) * pooled(point));
    }
    pixel = vec4(encoded(color), 1.0);
}`;
