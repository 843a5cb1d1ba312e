// Chooses the side from which the action is first seen.

import { Camera } from "#viewer/camera";
/** @import { Stage } from "#viewer/stage" */
/** @import { Vector } from "#viewer/vector" */

/** From high up, the camera sees into a gap. That is a last resort, since it flattens the rest. */
const PITCHES = [0.33, 0.8];
/** Turns away from the broadside view, the best first. A little askew gives depth. */
const ASKEW = [0.5, 0.32, -0.5, 0.15, 0.9, 1.3, -0.9];
/** A view must show this much more of the action to win over the one before it. */
const PREFERENCE = 0.02;
const MOST_TESTED = 300;

/**
 * Across the action's longest level direction, and where the scenery hides little of it.
 * @param {Stage} stage
 */
export function bestVantage({ action, obstacles, radius }) {
    let [xx, xz, zz] = [0, 0, 0];
    for (const [x, , z] of action) [xx, xz, zz] = [xx + x * x, xz + x * z, zz + z * z];
    const isLong = Math.hypot(2 * xz, xx - zz) > 0.6 * (xx + zz);
    const across = isLong ? -Math.atan2(2 * xz, xx - zz) / 2 : 0;
    const broadside = across < -1.2 ? across + Math.PI : across;

    const points = action.filter((_, index) => index % Math.ceil(action.length / MOST_TESTED) === 0);
    const boxes = obstacles.slice(0, MOST_TESTED);
    const camera = Object.assign(new Camera(), { width: 16, height: 9 });
    const views = PITCHES.flatMap((pitch) => ASKEW.map((askew) => ({ yaw: broadside + askew, pitch })));
    const costs = views.map(({ yaw, pitch }, rank) => {
        camera.turnTo(yaw, pitch);
        camera.fit(points, radius);
        const { eye } = camera.frame;
        const hidden = points.filter((point) => boxes.some((box) => hides(box, point, eye)));
        return hidden.length / (points.length || 1) + PREFERENCE * rank;
    });
    return views[costs.indexOf(Math.min(...costs))];
}

/**
 * A point within the box is taken to be in a hollow, as on stairs or in a pit, and so in view.
 * @param {{ low: Vector, high: Vector }} box
 * @param {Vector} point
 * @param {Vector} eye
 */
function hides({ low, high }, point, eye) {
    let [enter, leave] = [-Infinity, 1];
    for (const axis of [0, 1, 2]) {
        const shares = [low, high].map((side) => (side[axis] - point[axis]) / (eye[axis] - point[axis]));
        [enter, leave] = [Math.max(enter, Math.min(...shares)), Math.min(leave, Math.max(...shares))];
    }
    return enter > 0 && enter < leave;
}
