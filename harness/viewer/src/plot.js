// A reading over the whole recording.

import { sketch } from "#viewer/dom";
import { COLORS, css } from "#viewer/palette";
import { quantity, roundUp } from "#viewer/units";

const MARGIN = 3;
/** A limit that is further above the peak than this many times is left out, since it would flatten the plot. */
const FARTHEST_LIMIT = 5;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {(Float32Array | undefined)[]} serieses One for each film.
 * @param {Float32Array | undefined} limit
 * @param {string} unit
 * @returns {boolean} Whether the limit is drawn.
 */
export function drawPlot(canvas, serieses, limit, unit) {
    const { pen, width, height } = sketch(canvas);
    let [least, most] = [0, 0];
    for (const value of serieses.flatMap((series) => [...(series ?? [])])) {
        if (value < least) least = value;
        if (value > most) most = value;
    }
    const highest = limit?.reduce((found, value) => (value > found ? value : found), 0) ?? 0;
    const hasLimit = highest > 0 && highest <= FARTHEST_LIMIT * most;
    if (hasLimit) most = Math.max(most, highest);
    const bottom = least < 0 ? -roundUp(-least) : 0;
    const top = most > 0 ? roundUp(most) : Number(bottom === 0);
    const y = (/** @type {number} */ value) => MARGIN + ((top - value) / (top - bottom)) * (height - 2 * MARGIN);

    pen.fillStyle = "#ffffff1c";
    [top, 0, bottom].forEach((value) => pen.fillRect(0, Math.round(y(value)), width, 1));
    pen.lineJoin = "round";
    pen.lineWidth = 1.5;
    serieses.forEach((series, film) => {
        const [line, area] = [new Path2D(), new Path2D()];
        for (const run of runs(series ?? new Float32Array(0), width)) {
            run.forEach(([x, value], index) => (index ? line.lineTo(x, y(value)) : line.moveTo(x, y(value))));
            area.moveTo(run[0][0], y(0));
            run.forEach(([x, value]) => area.lineTo(x, y(value)));
            area.lineTo(run[run.length - 1][0], y(0));
        }
        pen.fillStyle = "#ffb45424";
        if (film === 0) pen.fill(area);
        pen.strokeStyle = film ? css(COLORS.other) : "#ffb454";
        pen.stroke(line);
    });

    pen.strokeStyle = css(COLORS.broken);
    pen.lineWidth = 1;
    pen.setLineDash([4, 3]);
    for (const run of limit && hasLimit ? runs(limit, width) : []) {
        pen.beginPath();
        run.forEach(([x, value]) => pen.lineTo(x, y(value)));
        pen.stroke();
    }
    pen.setLineDash([]);

    pen.font = "11px system-ui, sans-serif";
    pen.fillStyle = "#c3cad6";
    pen.strokeStyle = "#131823";
    pen.lineWidth = 3;
    for (const [value, shift] of [
        [top, 13],
        [bottom, -4],
    ]) {
        pen.strokeText(quantity(value, unit), 2, y(value) + shift);
        pen.fillText(quantity(value, unit), 2, y(value) + shift);
    }
    return hasLimit;
}

/**
 * The unbroken stretches of a series, as points. Each pixel keeps its least and its greatest, so no spike is lost.
 * @param {Float32Array} series
 * @param {number} width
 */
function runs(series, width) {
    /** @type {number[][][]} */
    const found = [[]];
    const stride = Math.ceil(series.length / width / 2);
    for (let frame = 0; frame < series.length; frame += stride) {
        const values = series.slice(frame, frame + stride).filter((value) => !Number.isNaN(value));
        const x = (frame / (series.length - 1 || 1)) * width;
        if (values.length) found[found.length - 1].push([x, Math.min(...values)], [x, Math.max(...values)]);
        else found.push([]);
    }
    return found.filter((run) => run.length);
}
