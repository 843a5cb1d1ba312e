#version 100
attribute vec3 position;
attribute vec2 texcoord;
attribute vec4 color0;
// w is the surface's Finish.
attribute vec4 normal;

uniform mat4 Projection;

varying vec3 place;
varying vec4 surface;
varying vec2 uv;
varying vec4 color;

void main() {
    place = position;
    surface = vec4(normalize(normal.xyz + vec3(0.0, 1e-9, 0.0)), normal.w);
    uv = texcoord;
    color = color0 / 255.0;
    gl_Position = Projection * vec4(position, 1.0);
}
