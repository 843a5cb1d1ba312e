// Water and wind. Their motion follows from the tick, so a moment always looks the same.

import { SURFACE } from "#viewer/layer";
import { SHAPES } from "#viewer/mesh";
import { COLORS } from "#viewer/palette";
import { UNTURNED, ZERO, add, cube, inverse, length, rotate, scale, unit, vectorAt } from "#viewer/vector";
/** @import { Brush } from "#viewer/picture" */

const STREAKS = 60;
/** Steps that spread points evenly through a box. */
const SCATTER = [0.8191725, 0.6710436, 0.5497005];

/** @param {Brush} brush */
function read({ figure, session }) {
    const [place, turn, half, flow] = [figure.point(), figure.turn(), figure.sizes(), figure.direction()];
    return { place, turn, half, flow, drift: scale(flow, session.recording.seconds(figure.time)) };
}

/** @param {Brush} brush */
export function drawWater(brush) {
    const { place, turn, half, drift } = read(brush);
    const paint = brush.paint(COLORS.water, { surface: SURFACE.water, alpha: 0.3 });
    brush.picture.glass.copy(SHAPES.box, paint, place, half, turn, drift);
}

/** @param {Brush} brush */
export function drawWind(brush) {
    const { glass } = brush.picture;
    const area = read(brush);
    const isEverywhere = length(area.half) === 0;
    const { place, turn, half } = isEverywhere
        ? { place: ZERO, turn: UNTURNED, half: cube(brush.session.stage.radius) }
        : area;
    const paint = brush.paint(COLORS.wind, { surface: SURFACE.flat, alpha: 0.015 });
    if (!isEverywhere) glass.copy(SHAPES.box, paint, place, half, turn);
    if (length(area.flow) === 0) return;

    const drift = rotate(inverse(turn), area.drift);
    const tail = scale(unit(area.flow), Math.min(0.12 * length(area.flow), 0.1 * length(half)));
    for (let streak = 1; streak <= STREAKS; streak++) {
        const shares = SCATTER.map((step, axis) => {
            const share = streak * step + drift[axis] / (2 * half[axis]);
            return 2 * (share - Math.floor(share)) - 1;
        });
        const point = add(
            place,
            rotate(
                turn,
                vectorAt(
                    shares.map((share, axis) => share * half[axis]),
                    0,
                ),
            ),
        );
        // It fades out at a side, to come in at the other.
        const alpha = 0.22 * Math.min(1, 5 * (1 - Math.max(...shares.map(Math.abs))));
        const streakPaint = { ...paint, alpha, pick: 0 };
        glass.rod(streakPaint, add(point, tail, -0.5), add(point, tail, 0.5), 0.6 * brush.pixelAt(point));
    }
}
