// A camera that orbits a target.

import { Y, ZERO, add, clamp, cross, dot, scale, subtract, unit } from "#viewer/vector";
/** @import { Vector } from "#viewer/vector" */

/** The tangent of half the angle that the window's height covers. */
export const LENS = 0.32;
const STEEPEST = 1.55;
/** How much of the window the first view fills. */
const FILL = 0.86;

export class Camera {
    yaw = 0;
    pitch = 0;
    distance = 1;
    target = ZERO;
    /** In CSS pixels. */
    width = 1;
    height = 1;

    /** @returns {{ right: Vector, up: Vector, back: Vector, eye: Vector }} */
    get frame() {
        const level = Math.cos(this.pitch);
        /** @type {Vector} */
        const back = [Math.sin(this.yaw) * level, Math.sin(this.pitch), Math.cos(this.yaw) * level];
        const right = unit(cross(Y, back));
        return { right, up: cross(back, right), back, eye: add(this.target, back, this.distance) };
    }

    /** The tangents of half the view's width and height. */
    get spread() {
        return [(LENS * this.width) / this.height, LENS];
    }

    /** @returns {(point: Vector) => number} How many metres a pixel covers at a point. */
    pixelSizes() {
        const { back, eye } = this.frame;
        const [near, slope] = [this.distance / 100, (2 * LENS) / this.height];
        return (point) => Math.max(dot(subtract(eye, point), back), near) * slope;
    }

    /**
     * @param {number} yaw
     * @param {number} pitch
     */
    turnTo(yaw, pitch) {
        this.yaw = yaw % (2 * Math.PI);
        this.pitch = clamp(pitch, -STEEPEST, STEEPEST);
    }

    /**
     * @param {number} x In pixels.
     * @param {number} y
     */
    pan(x, y) {
        const { right, up } = this.frame;
        const pixel = this.pixelSizes()(this.target);
        this.target = add(add(this.target, right, -x * pixel), up, y * pixel);
    }

    /** @param {number} factor */
    zoom(factor) {
        this.distance = clamp(this.distance * factor, 0.02, 2e7);
    }

    /**
     * Comes as near as it can with all the points in view.
     * @param {Vector[]} points
     * @param {number} least Its distance.
     */
    fit(points, least) {
        const { right, up, back } = this.frame;
        // Each side of the view is a plane. Push two opposite ones against the points, and see where they meet.
        const [level, upward] = [right, up].map((side, index) => {
            const slope = this.spread[index] * FILL;
            const [high, low] = [1, -1].map((sign) =>
                (points.length ? points : [ZERO]).reduce(
                    (most, point) => Math.max(most, sign * dot(point, side) + slope * dot(point, back)),
                    -Infinity,
                ),
            );
            return { offset: (high - low) / 2, depth: (high + low) / (2 * slope) };
        });
        const middle = points.reduce((sum, point) => sum + dot(point, back), 0) / (points.length || 1);
        this.target = add(add(scale(back, middle), right, level.offset), up, upward.offset);
        this.distance = Math.max(level.depth - middle, upward.depth - middle, least);

        // Along the side that has room to spare, perspective leaves them off the middle.
        const { eye } = this.frame;
        const depths = points.map((point) => Math.max(dot(subtract(eye, point), back), this.distance / 50));
        for (const side of points.length ? [right, up] : []) {
            const slopes = points
                .map((point, index) => dot(subtract(point, eye), side) / depths[index])
                .sort((a, b) => a - b);
            this.target = add(this.target, side, (this.distance * (slopes[0] + slopes[slopes.length - 1])) / 2);
        }
    }

    /**
     * From the drawn space to clip space, by columns. It has no far plane.
     * @returns {number[]}
     */
    matrix() {
        const { right, up, back, eye } = this.frame;
        const [[wide, high], near] = [this.spread, this.distance / 50];
        const row = (/** @type {Vector} */ axis, shift = 0) => [...axis, shift - dot(axis, eye)];
        const ahead = scale(back, -1);
        return byColumns([row(scale(right, 1 / wide)), row(scale(up, 1 / high)), row(ahead, -2 * near), row(ahead)]);
    }
}

/** @param {number[][]} rows */
export function byColumns(rows) {
    return [0, 1, 2, 3].flatMap((column) => rows.map((row) => row[column]));
}
