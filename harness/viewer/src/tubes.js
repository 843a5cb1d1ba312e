// Ropes and whatever else is a line with a thickness, coloured by tension.

import { Figure } from "#viewer/figure";
import { SURFACE } from "#viewer/layer";
import { COLORS, tensionColor } from "#viewer/palette";
import { Y, across, add, clamp, cross, dot, mix, scale, subtract, unit } from "#viewer/vector";
/** @import { TubeForm } from "#viewer/format" */
/** @import { Brush } from "#viewer/picture" */
/** @import { Vector } from "#viewer/vector" */

/** @typedef {{ point: Vector, along: number, tension: number, side?: Vector }} Knot A rod has a side that turns with it. */

const SIDES = 8;
const STRANDS = 3;
/** However thin a rope is, it is drawn with this radius in pixels. */
const LEAST_PIXELS = 1.9;

const CIRCLE = Array.from({ length: SIDES + 1 }, (_, side) => (2 * Math.PI * side) / SIDES);

/** @param {Figure} figure */
function read(figure) {
    const radius = figure.number();
    const isRod = figure.look.form === "tube" && !figure.look.stranded;
    const knots = figure.list(() => ({
        point: figure.point(),
        along: figure.number(),
        tension: figure.shade(),
        side: isRod ? figure.direction() : undefined,
    }));
    return { radius, knots };
}

/**
 * Moves a line towards one with other vertices, as when a contact comes or goes between two ticks.
 * @param {Knot[]} knots
 * @param {Knot[]} later
 * @param {number} share
 */
function blend(knots, later, share) {
    const [length, laterLength] = [knots, later].map((each) => each[each.length - 1].along - each[0].along);
    // It was cut, so its end is another place.
    if (Math.abs(length - laterLength) > 0.1 * length) return knots;
    let index = 1;
    return knots.map((knot) => {
        const along = later[0].along + ((knot.along - knots[0].along) * laterLength) / length;
        while (index < later.length - 1 && later[index].along < along) index++;
        const [a, b] = [later[index - 1], later[index]];
        const goal = mix(a.point, b.point, clamp((along - a.along) / (b.along - a.along) || 0, 0, 1));
        return { ...knot, point: mix(knot.point, goal, share) };
    });
}

/** @param {Brush} brush */
function line({ figure, session }) {
    const { radius, knots } = read(figure);
    const next = Math.ceil(figure.time);
    if (figure.isBlended || next === figure.time || !figure.track.has(next)) return { radius, knots };
    const later = read(new Figure(figure.track, next, session.stage.space));
    return { radius, knots: blend(knots, later.knots, figure.time % 1) };
}

/**
 * @param {Brush} brush
 * @param {TubeForm} form
 */
export function drawTube(brush, { stranded }) {
    const { figure, isGhost, picture, session } = brush;
    const { radius, knots } = line(brush);
    const paint = brush.paint(COLORS.disabled, { surface: SURFACE.glowing, alpha: isGhost ? 0.6 : 1 });
    const layer = isGhost ? picture.glass : picture.matter;
    const pixels = LEAST_PIXELS * (paint.isSelected ? 1.5 : 1);
    const radiusAt = (/** @type {Vector} */ point) => Math.max(radius, pixels * brush.pixelAt(point));
    // The lay lengthens in steps as the rope is drawn thicker, so that it holds still while the camera moves.
    const lay = 3.5 * radius * 2 ** Math.round(Math.log2(radiusAt(session.camera.target) / radius));

    /** @type {(knot: Knot, tangent: Vector, side: Vector, size: number, lean: number) => void} */
    const addRing = ({ point, along, tension }, tangent, side, size, lean) => {
        const color = isGhost || figure.isOff ? paint.color : tensionColor(tension / session.stage.tension);
        const other = cross(tangent, side);
        for (const angle of CIRCLE) {
            const out = add(scale(side, Math.cos(angle)), other, Math.sin(angle));
            /** @type {Vector} */
            const strands = [(stranded ? along / lay : 0) + (STRANDS * angle) / (2 * Math.PI), 1, 0];
            const at = layer.vertex(paint, add(point, out, size), add(out, tangent, lean), color, strands);
            if (angle > 0 && at - SIDES - 2 >= first) {
                layer.triangles.push(at - SIDES - 2, at - SIDES - 1, at, at - SIDES - 2, at, at - 1);
            }
        }
    };

    const first = layer.vertexCount;
    let heading = knots.length > 1 ? unit(subtract(knots[1].point, knots[0].point)) : Y;
    let side = across(heading);
    knots.forEach((knot, index) => {
        const onward = index + 1 < knots.length ? unit(subtract(knots[index + 1].point, knot.point), heading) : heading;
        const tangent = unit(add(heading, onward), onward);
        // Carrying the side along keeps a rope from twisting.
        side = knot.side ?? side;
        side = unit(add(side, tangent, -dot(side, tangent)), across(tangent));
        if (index === 0) addRing(knot, tangent, side, 0, -9);
        addRing(knot, tangent, side, radiusAt(knot.point), 0);
        if (index === knots.length - 1) addRing(knot, tangent, side, 0, 9);
        heading = onward;
    });
}
