// Rigid bodies, and meshes whose vertices move.

import { SURFACE } from "#viewer/layer";
import { SHAPES } from "#viewer/mesh";
import { COLORS, bodyColor } from "#viewer/palette";
import { ZERO, add, cross, cube, subtract, vectorAt } from "#viewer/vector";
/** @import { SheetForm, SolidForm } from "#viewer/format" */
/** @import { Brush } from "#viewer/picture" */

/** @param {Brush} brush */
function opacity({ isGhost, session }) {
    if (isGhost) return 0.3;
    return session.shown.xray ? 0.16 : 1;
}

/**
 * @param {Brush} brush
 * @param {SolidForm} form
 */
export function drawSolid(brush, { mesh, finish }) {
    const { figure, picture } = brush;
    const [place, turn] = [figure.point(), figure.turn()];
    const color = finish === "dynamic" ? bodyColor(figure.track.id) : COLORS[finish];
    if (mesh === null) {
        picture.matter.copy(SHAPES.diamond, brush.paint(color), place, cube(brush.sizeAt(place, 13)), turn);
        return;
    }
    const alpha = finish === "sensor" ? 0.1 : opacity(brush);
    const paint = brush.paint(color, { alpha, surface: finish === "fixed" ? SURFACE.scenery : SURFACE.body });
    const opaque = finish === "fixed" ? picture.scenery : picture.matter;
    (alpha < 1 ? picture.glass : opaque).copy(brush.film.meshes[mesh], paint, place, cube(1), turn);
}

/**
 * @param {Brush} brush
 * @param {SheetForm} form
 */
export function drawSheet(brush, { mesh }) {
    const { figure, picture } = brush;
    const { triangles } = brush.film.meshes[mesh];
    const points = figure.list(() => figure.point());
    // A larger face counts for more, since the cross product is not made a unit.
    const normals = points.map(() => ZERO);
    for (let offset = 0; offset < triangles.length; offset += 3) {
        const face = vectorAt(triangles, offset);
        const [a, b, c] = face.map((index) => points[index]);
        const normal = cross(subtract(b, a), subtract(c, a));
        for (const index of face) normals[index] = add(normals[index], normal);
    }
    const paint = brush.paint(figure.isOff ? COLORS.disabled : bodyColor(figure.track.id), { alpha: opacity(brush) });
    const layer = paint.alpha < 1 ? picture.glass : picture.matter;
    const first = layer.vertexCount;
    points.forEach((point, index) => layer.vertex(paint, point, normals[index]));
    for (const index of triangles) layer.triangles.push(first + index);
}
