// What colour each thing has.

import { clamp, mix } from "#viewer/vector";
/** @import { Vector } from "#viewer/vector" */

/** @type {(hex: number) => Vector} */
const rgb = (hex) => [(hex >> 16) / 255, ((hex >> 8) & 255) / 255, (hex & 255) / 255];

export const COLORS = {
    fixed: rgb(0x74819a),
    kinematic: rgb(0xe3b341),
    sensor: rgb(0x62e0b0),
    pin: rgb(0xf2f5f8),
    brace: rgb(0x9aa4b2),
    broken: rgb(0xff4d4d),
    joint: rgb(0x58d6e8),
    needle: rgb(0xffffff),
    anchor: rgb(0xb69cff),
    link: rgb(0xffe9a8),
    contact: rgb(0xffd6a0),
    water: rgb(0x2a86b8),
    wind: rgb(0xd8f0ff),
    disabled: rgb(0x6b7280),
    asleep: rgb(0x8296e0),
    other: rgb(0xff5ad9),
};

/** Muted, so that the ropes and the hooking display stand out against them. */
const BODIES = [0xd9825b, 0x5fa8a0, 0xd8c3a0, 0x7f9fd1, 0xc9706f, 0x9db877, 0xb48cbf, 0xdba463].map(rgb);

export const TENSION_RAMP = [0x4f9dff, 0x45dcd0, 0xf3ec6a, 0xffa033, 0xff4040].map(rgb);

/**
 * By the slot in its id, so that an object keeps its colour in every page of its replay.
 * @param {string} id
 */
export function bodyColor(id) {
    return BODIES[(parseInt(id.split("#")[1]) || 0) % BODIES.length];
}

/**
 * The scale is a square root, so that a sling shows its load beside the hoist rope that bears four.
 * @param {number} share Of the top of the scale.
 */
export function tensionColor(share) {
    const place = Math.sqrt(clamp(share, 0, 1)) * (TENSION_RAMP.length - 1);
    const step = Math.min(Math.floor(place), TENSION_RAMP.length - 2);
    return mix(TENSION_RAMP[step], TENSION_RAMP[step + 1], place - step);
}

/** @param {Vector} color */
export function css(color) {
    return `rgb(${color.map((part) => Math.round(255 * part)).join(" ")})`;
}
