// Vectors and rotations, as plain arrays that are never changed.

/** @typedef {readonly [number, number, number]} Vector */
/** @typedef {readonly [number, number, number, number]} Turn A unit quaternion, with w last. */

/** @type {Vector} */ export const ZERO = [0, 0, 0];
/** @type {Vector} */ export const X = [1, 0, 0];
/** @type {Vector} */ export const Y = [0, 1, 0];
/** @type {Vector} */ export const Z = [0, 0, 1];
/** @type {Turn} */ export const UNTURNED = [0, 0, 0, 1];

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @type {(a: Vector, b: Vector, times?: number) => Vector} */
export const add = (a, b, times = 1) => [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];

/** @type {(a: Vector, b: Vector) => Vector} */
export const subtract = (a, b) => add(a, b, -1);

/** @type {(a: Vector, times: number) => Vector} */
export const scale = (a, times) => add(ZERO, a, times);

/** @type {(a: Vector, b: Vector) => Vector} */
export const multiply = (a, b) => [a[0] * b[0], a[1] * b[1], a[2] * b[2]];

/** @type {(size: number) => Vector} */
export const cube = (size) => [size, size, size];

/** @type {(a: Vector, b: Vector, share: number) => Vector} */
export const mix = (a, b, share) => add(a, subtract(b, a), share);

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(a: Vector) => number} */
export const length = (a) => Math.sqrt(dot(a, a));

/** @type {(a: Vector, b: Vector) => number} */
export const distance = (a, b) => length(subtract(a, b));

/** @type {(a: Vector, otherwise?: Vector) => Vector} */
export const unit = (a, otherwise = Y) => (length(a) > 1e-12 ? scale(a, 1 / length(a)) : otherwise);

/** @type {(a: Vector) => Vector} */
export const across = (a) => unit(cross(a, Math.abs(a[0]) < 0.7 ? X : Y));

/** @type {(numbers: ArrayLike<number>, offset: number) => Vector} */
export const vectorAt = (numbers, offset) => [numbers[offset], numbers[offset + 1], numbers[offset + 2]];

/** @type {(turn: Turn, a: Vector) => Vector} */
export function rotate(turn, a) {
    const axis = vectorAt(turn, 0);
    return add(a, cross(axis, add(cross(axis, a), a, turn[3])), 2);
}

/** @type {(axis: Vector, w: number) => Turn} */
export function turnOf(axis, w) {
    const size = Math.hypot(...axis, w);
    return size > 0 ? [...scale(axis, 1 / size), w / size] : UNTURNED;
}

/** @type {(turn: Turn) => Turn} */
export const inverse = (turn) => [-turn[0], -turn[1], -turn[2], turn[3]];

/** @type {(second: Turn, first: Turn) => Turn} */
export function compose(second, first) {
    const [a, b] = [vectorAt(second, 0), vectorAt(first, 0)];
    return turnOf(add(add(cross(a, b), a, first[3]), b, second[3]), second[3] * first[3] - dot(a, b));
}

/**
 * The least turn from one unit vector to another.
 * @type {(from: Vector, to: Vector) => Turn}
 */
export const arc = (from, to) =>
    dot(from, to) < -0.999999 ? turnOf(across(from), 0) : turnOf(cross(from, to), 1 + dot(from, to));

/** @type {(points: Vector[]) => { low: Vector, high: Vector, middle: Vector, radius: number }} */
export function bounds(points) {
    let [low, high] = [points[0] ?? ZERO, points[0] ?? ZERO];
    for (const [x, y, z] of points) {
        low = [Math.min(low[0], x), Math.min(low[1], y), Math.min(low[2], z)];
        high = [Math.max(high[0], x), Math.max(high[1], y), Math.max(high[2], z)];
    }
    return { low, high, middle: mix(low, high, 0.5), radius: distance(low, high) / 2 };
}

/** @type {(low: Vector, high: Vector) => Vector[]} */
export const corners = (low, high) =>
    [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => [
        (bits & 1 ? high : low)[0],
        (bits & 2 ? high : low)[1],
        (bits & 4 ? high : low)[2],
    ]);
