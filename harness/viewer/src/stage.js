// Looks through a recording once, to learn where the action is and how great its tensions are.

import { Figure, Space } from "#viewer/figure";
import { X, Y, Z, add, arc, bounds, distance, dot, rotate, scale, subtract, vectorAt } from "#viewer/vector";
import { roundUp } from "#viewer/units";
/** @import { Film, Recording } from "#viewer/film" */
/** @import { Vector } from "#viewer/vector" */

const SAMPLES = 48;
/** What goes further than this many radii of the first picture has fallen off or rolled away. */
const STRAY = 2.6;
/** What starts this many times further out than most is left out of the first picture. */
const OUTLIER = 30;
/** A body whose whole path is within this many times its size hides things as scenery does. */
const IDLE = 1.2;

/**
 * @typedef {object} Stage
 * @property {Space} space
 * @property {Vector[]} action Points that the first camera must show.
 * @property {{ low: Vector, high: Vector }[]} obstacles The bounds of the scenery, and of bodies that stay put.
 * @property {number} radius Of the action.
 * @property {number} reach How far from the origin anything but a stray gets.
 * @property {number} ground Its height.
 * @property {number} tension The top of the colour scale, in newtons.
 */

/**
 * Points whose hull holds a figure that has matter, and its greatest tension.
 * @param {Figure} figure
 * @param {Film} film
 * @returns {{ points: Vector[], tension?: number }}
 */
export function outline(figure, film) {
    const { look } = figure;
    if (look.form === "sheet") return { points: figure.list(() => figure.point()) };
    if (look.form === "solid") {
        const [position, turn] = [figure.point(), figure.turn()];
        const local = look.mesh === null ? undefined : film.meshes[look.mesh].outline;
        return { points: local?.map((point) => add(position, rotate(turn, point))) ?? [position] };
    }
    if (look.form !== "tube") return { points: [] };
    let tension = 0;
    figure.number();
    const points = figure.list(() => {
        const [point] = [figure.point(), figure.number()];
        tension = Math.max(tension, figure.shade());
        if (!look.stranded) figure.direction();
        return point;
    });
    return { points, tension };
}

/**
 * @param {Recording} recording
 * @returns {Stage}
 */
export function survey(recording) {
    const gravity = recording.films[0].header.gravity;
    const axes = [Y, X, Z].flatMap((axis) => [axis, scale(axis, -1)]);
    const upright = arc(
        axes.reduce((up, axis) => (dot(axis, gravity) < dot(up, gravity) ? axis : up)),
        Y,
    );
    const seen = gather(recording, new Space(undefined, upright));

    seen.starts = withoutOutliers(seen.starts);

    // Scenery counts where it is about as small as the action, as a pulley or a tower is and a floor is not.
    const start = bounds(seen.starts);
    const size = Math.max(start.radius, bounds(seen.scenery.flat()).radius / 2, 1);
    const moving = seen.starts.concat(seen.later.filter((point) => distance(point, start.middle) < STRAY * size));
    const core = bounds(moving);
    const isProp = (/** @type {Vector[]} */ points) =>
        !moving.length || points.every((point) => distance(point, core.middle) < 1.3 * core.radius);
    const action = moving.concat(seen.scenery.filter(isProp).flat());

    const { middle, radius } = bounds(action);
    const all = bounds(action.concat(seen.scenery.flat()));
    const standsOnScenery = seen.scenery.length > 0 && bounds(seen.scenery.flat()).low[1] <= all.low[1];
    const tensions = seen.tensions.sort((a, b) => a - b);
    return {
        space: new Space(new Space(undefined, upright).toWorld(middle), upright),
        action: action.map((point) => subtract(point, middle)),
        obstacles: seen.scenery
            .concat(seen.idlers)
            .map((points) => bounds(points.map((point) => subtract(point, middle)))),
        radius: radius || 1,
        reach: distance(all.middle, middle) + all.radius + 1,
        ground: all.low[1] - middle[1] - (standsOnScenery ? 0 : 0.08 * (radius || 1)),
        // A snatch is far above the rest, and would leave all else one colour.
        tension: roundUp(Math.max(tensions[Math.floor(0.92 * tensions.length)] ?? 0, 1)),
    };
}

/**
 * One object that is put far away would leave all the rest a speck.
 * @param {Vector[]} points
 */
function withoutOutliers(points) {
    /** @type {(numbers: number[], share: number) => number} */
    const quantile = (numbers, share) => numbers.sort((a, b) => a - b)[Math.floor(share * numbers.length)];
    const middle = vectorAt(
        [0, 1, 2].map((axis) =>
            quantile(
                points.map((point) => point[axis]),
                0.5,
            ),
        ),
        0,
    );
    const usual = quantile(
        points.map((point) => distance(point, middle)),
        0.8,
    );
    return points.filter((point) => distance(point, middle) < OUTLIER * Math.max(usual, 1));
}

/**
 * @param {Recording} recording
 * @param {Space} space
 */
function gather(recording, space) {
    const [starts, later] = /** @type {Vector[][]} */ ([[], []]);
    const [scenery, idlers] = /** @type {Vector[][][]} */ ([[], []]);
    /** @type {number[]} */
    const peaks = [];
    const stride = Math.ceil((recording.lastFrame + 1) / SAMPLES);
    for (const film of recording.films) {
        // A crowd is framed as well by some of its members.
        const crowding = Math.ceil(film.tracks.length / 500);
        for (const track of film.tracks) {
            const isSampled = track.number % crowding === 0 || track.looks[0].look.form === "tube";
            /** @type {Vector[][]} */
            const poses = [];
            for (let frame = track.first; frame <= (isSampled ? track.last : track.first); frame += stride) {
                const figure = new Figure(track, frame, space);
                const { points, tension } = outline(figure, film);
                if (figure.look.form === "solid" && ["fixed", "sensor"].includes(figure.look.finish)) {
                    scenery.push(points);
                    break;
                }
                if (!points.length) break;
                const every = Math.ceil(points.length / (crowding > 1 ? 8 : 64));
                const kept = points.filter((_, index) => index % every === 0 || index === points.length - 1);
                (frame === track.first ? starts : later).push(...kept);
                if (figure.look.form === "solid") poses.push(points);
                const sample = Math.floor(frame / stride);
                if (tension) peaks[sample] = Math.max(peaks[sample] ?? 0, tension);
            }
            if (poses.length && bounds(poses.flat()).radius < IDLE * bounds(poses[0]).radius) idlers.push(poses.flat());
        }
    }
    return { starts, later, scenery, idlers, tensions: peaks.filter(Boolean) };
}
