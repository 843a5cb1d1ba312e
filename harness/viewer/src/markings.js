// What has no shape of its own: attachments, anchors, controls, the hooking display and contacts.

import { SURFACE } from "#viewer/layer";
import { SHAPES } from "#viewer/mesh";
import { COLORS } from "#viewer/palette";
import { add, clamp, cube, distance, mix, scale, unit, vectorAt } from "#viewer/vector";
/** @import { MarkersForm, PinsForm } from "#viewer/format" */
/** @import { Brush } from "#viewer/picture" */
/** @import { Vector } from "#viewer/vector" */

const DASHES = 24;

/**
 * A bar from a point that a body carries to the body's surface, so that nothing seems to hang on air.
 * @param {Brush} brush
 * @param {Vector} point
 * @param {Vector} base
 */
export function brace(brush, point, base) {
    if (distance(point, base) < 2 * brush.pixelAt(point)) return;
    brush.picture.matter.rod(brush.paint(COLORS.brace), point, base, brush.sizeAt(point, 1.3));
}

/**
 * @param {Brush} brush
 * @param {PinsForm} form
 */
export function drawPins(brush, form) {
    const { figure, picture } = brush;
    const radius = figure.number();
    const paint = brush.paint(figure.isOff ? COLORS.broken : COLORS.pin, { surface: SURFACE.glowing });
    while (figure.hasMore) {
        const [point, base] = [figure.point(), figure.point()];
        const size = Math.max(1.6 * radius, brush.sizeAt(point, 4.2));
        picture.markings.copy(form.to_world && !figure.isOff ? SHAPES.box : SHAPES.bead, paint, point, cube(size));
        if (!figure.isOff) brace(brush, point, base);
    }
}

/** @param {Brush} brush */
export function drawAnchor(brush) {
    const { figure, picture } = brush;
    const bases = [figure.point(), figure.point()];
    const points = figure.list(() => figure.point());
    const paint = brush.paint(figure.isOff ? COLORS.disabled : COLORS.anchor, { surface: SURFACE.glowing });
    points.forEach((point, index) => {
        picture.markings.copy(SHAPES.diamond, paint, point, cube(brush.sizeAt(point, index ? 5 : 8)));
        picture.markings.rod(paint, point, points[(index + 1) % points.length], brush.sizeAt(point, 1.2));
    });
    if (!figure.isOff) bases.forEach((base) => brace(brush, points[0], base));
}

/** @param {Brush} brush */
export function drawLink(brush) {
    const { figure, picture } = brush;
    if (!figure.hasMore || figure.isOff) return;
    const [from, to] = [figure.point(), figure.point()];
    const paint = brush.paint(COLORS.link, { surface: SURFACE.flat, alpha: 0.55 });
    for (let dash = 0; dash < DASHES; dash++) {
        const [start, end] = [dash, dash + 0.5].map((place) => mix(from, to, place / DASHES));
        picture.glass.rod(paint, start, end, 0.8 * brush.pixelAt(start));
    }
}

/**
 * @param {Brush} brush
 * @param {MarkersForm} form
 */
export function drawMarkers(brush, { colors }) {
    const { figure, picture } = brush;
    while (figure.hasMore) {
        const [point, size, bytes, isRange] = [figure.point(), figure.number(), colors[figure.whole()], figure.whole()];
        const [color, alpha] = [scale(vectorAt(bytes, 0), 1 / 255), bytes[3] / 255];
        if (isRange) {
            picture.markings.copy(
                SHAPES.sphere,
                brush.paint(color, { surface: SURFACE.bubble, alpha }),
                point,
                cube(size),
            );
        } else {
            const paint = brush.paint(color, { surface: SURFACE.glowing, alpha });
            picture.markings.bead(paint, point, Math.max(size, 5 * brush.pixelAt(point)));
        }
    }
}

/** @param {Brush} brush */
export function drawContacts(brush) {
    const { figure, picture } = brush;
    // They lie on every body, and must not take the clicks that are meant for it.
    const paint = brush.paint(COLORS.contact, { surface: SURFACE.flat, pick: 0, alpha: 0.85 });
    while (figure.hasMore) {
        const [point, normal, force] = [figure.point(), unit(figure.direction()), figure.shade()];
        const pixel = brush.sizeAt(point, 1);
        const half = pixel * clamp(2 * Math.log10(1 + force), 0, 12);
        picture.markings.bead(paint, point, 2 * pixel);
        picture.markings.rod(paint, add(point, normal, -half), add(point, normal, half), 0.6 * pixel);
    }
}
