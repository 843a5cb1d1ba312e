// Joints, with their axes, their limits and where they stand between them.

import { SURFACE } from "#viewer/layer";
import { brace } from "#viewer/markings";
import { SHAPES } from "#viewer/mesh";
import { COLORS } from "#viewer/palette";
import { add, clamp, cross, cube, dot, length, scale, subtract, unit } from "#viewer/vector";
/** @import { JointForm } from "#viewer/format" */
/** @import { Brush } from "#viewer/picture" */
/** @import { Vector } from "#viewer/vector" */

const RIM_STEPS = 24;

/** @type {(from: number, to: number) => number[]} */
const sweep = (from, to) => Array.from({ length: RIM_STEPS + 1 }, (_, step) => from + ((to - from) * step) / RIM_STEPS);

/**
 * @param {Brush} brush
 * @param {JointForm} form
 */
export function drawJoint(brush, { hinges, slides, limited, coned }) {
    const { figure } = brush;
    const layer = brush.picture.markings;
    const [child, parent] = [0, 1].map(() => ({
        pivot: figure.point(),
        base: figure.point(),
        axis: unit(figure.direction()),
        zero: unit(figure.direction()),
    }));
    const arm = subtract(figure.point(), child.pivot);
    const [travel, min, max, cone] = [0, 1, 2, 3].map(() => figure.number());
    const { pivot, axis } = parent;
    const paint = brush.paint(figure.isOff ? COLORS.broken : COLORS.joint, { surface: SURFACE.glowing });
    // On a short limb it is drawn smaller, so that a ragdoll is not lost under its joints.
    const whole = brush.sizeAt(pivot, 1);
    const reach = paint.isSelected ? 70 * whole : clamp(0.5 * length(arm), 13 * whole, 48 * whole);
    const pixel = Math.min(whole, reach / 22);
    if (figure.isOff) {
        [child, parent].forEach((side) => layer.bead(paint, side.pivot, brush.sizeAt(side.pivot, 4)));
        return;
    }
    [child, parent].forEach((side) => brace(brush, side.pivot, side.base));

    const needle = { ...paint, color: COLORS.needle };
    // A hinge's needle lies along its child, where that is off the axis, and so its limits show where the child stops.
    const [x, y] = [dot(arm, child.zero), dot(arm, cross(child.axis, child.zero))];
    const bearing = hinges && Math.hypot(x, y) > 0.005 ? Math.atan2(y, x) : 0;
    /** @type {(angle: number) => Vector} */
    const spoke = (angle) =>
        add(scale(parent.zero, Math.cos(bearing + angle)), cross(axis, parent.zero), Math.sin(bearing + angle));
    /** @type {(rim: Vector[]) => void} */
    const sector = (rim) => {
        layer.fan({ ...paint, surface: SURFACE.flat, alpha: 0.25 }, pivot, rim);
        rim.slice(1).forEach((point, index) => layer.rod(paint, rim[index], point, 0.7 * pixel));
    };

    if (slides) {
        const ends = limited ? [min, max] : [Math.min(travel, 0) - reach, Math.max(travel, 0) + reach];
        const [from, to] = ends.map((offset) => add(pivot, axis, offset));
        layer.rod(paint, from, to, 1.3 * pixel);
        if (limited)
            [from, to].forEach((end) => layer.rod(paint, add(end, axis, -pixel), add(end, axis, pixel), 6 * pixel));
        layer.copy(SHAPES.box, needle, child.pivot, cube(4 * pixel));
        return;
    }
    if (hinges) layer.rod(paint, add(pivot, axis, -9 * pixel), add(pivot, axis, 9 * pixel), 3.2 * pixel);
    else layer.bead(paint, pivot, 5 * pixel);
    if (limited) {
        const radius = hinges ? reach : 0.6 * reach;
        sector(sweep(min, Math.min(max, min + 2 * Math.PI)).map((angle) => add(pivot, spoke(angle), radius)));
        layer.rod(needle, pivot, add(pivot, spoke(travel), 1.15 * radius), pixel);
    }
    if (coned) {
        const middle = add(pivot, axis, reach * Math.cos(cone));
        sector(sweep(0, 2 * Math.PI).map((angle) => add(middle, spoke(angle), reach * Math.sin(cone))));
        layer.rod(needle, pivot, add(pivot, child.axis, 1.15 * reach), pixel);
    }
}
