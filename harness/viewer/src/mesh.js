// Rigid meshes: those of the recording, and the few shapes that all markings are made of.

import { bounds, corners, cross, dot, scale, subtract, unit, vectorAt } from "#viewer/vector";
/** @import { Vector } from "#viewer/vector" */

/** Faces that meet at more than about 20° have their edge drawn. */
const CREASE_COSINE = 0.94;
/** Finding the edges of a larger mesh would hold up the first picture, and they would be a blur. */
const MOST_EDGED_TRIANGLES = 50_000;

export class Mesh {
    /**
     * @param {ArrayLike<number>} positions
     * @param {ArrayLike<number>} normals Of any length. With none, each face is flat.
     * @param {ArrayLike<number>} triangles
     * @param {boolean} hasEdges
     */
    constructor(positions, normals, triangles, hasEdges = true) {
        this.positions = Float32Array.from(positions);
        this.normals = Float32Array.from(normals);
        this.triangles = Uint32Array.from(triangles);
        const points = Array.from({ length: positions.length / 3 }, (_, index) => vectorAt(positions, 3 * index));
        const { low, high, radius } = bounds(points);
        this.radius = radius;
        /** Points whose hull holds it. */
        this.outline = points.length <= 32 ? points : corners(low, high);
        const isEdged = hasEdges && points.length > 0 && triangles.length <= 3 * MOST_EDGED_TRIANGLES;
        this.edges = strips(isEdged ? creases(points, this.triangles) : []);
    }
}

/**
 * Four vertices for each edge, which the shader spreads into a thin strip. A GPU's own lines cannot be
 * made wider on a fine screen, and some draw them through what hides them.
 * @param {Vector[][]} edges
 */
function strips(edges) {
    const sides = [1, -1];
    return {
        positions: Float32Array.from(edges.flatMap(([a, b]) => [...a, ...a, ...b, ...b])),
        // The edge's direction, or its opposite for the other side.
        normals: Float32Array.from(
            edges.flatMap(([a, b]) => [...sides, ...sides].flatMap((side) => scale(subtract(b, a), side))),
        ),
        triangles: Uint32Array.from(edges.flatMap((_, edge) => [0, 1, 2, 2, 1, 3].map((corner) => 4 * edge + corner))),
    };
}

/**
 * The two ends of each edge that is sharp, or has only one face.
 * @param {Vector[]} points
 * @param {Uint32Array} triangles
 */
function creases(points, triangles) {
    /** @type {Map<string, number>} */
    const places = new Map();
    const welded = points.map((point, index) => places.get(String(point)) ?? (places.set(String(point), index), index));
    /** @type {Map<number, { ends: number[], normal: Vector }>} */
    const edges = new Map();
    for (let offset = 0; offset < triangles.length; offset += 3) {
        const face = vectorAt(triangles, offset).map((index) => welded[index]);
        const [a, b, c] = face.map((index) => points[index]);
        const normal = unit(cross(subtract(b, a), subtract(c, a)));
        face.forEach((from, corner) => {
            const to = face[(corner + 1) % 3];
            const key = Math.min(from, to) * points.length + Math.max(from, to);
            const other = edges.get(key);
            if (!other) edges.set(key, { ends: [from, to], normal });
            else if (dot(other.normal, normal) > CREASE_COSINE) edges.delete(key);
        });
    }
    return [...edges.values()].map(({ ends }) => ends.map((index) => points[index]));
}

/**
 * Turns a profile about y.
 * @param {number[][]} profile From the bottom up: the radius, the height, and the same two of the normal.
 * @param {number} sides
 */
function lathe(profile, sides) {
    const [positions, normals, triangles] = /** @type {number[][]} */ ([[], [], []]);
    profile.forEach(([radius, y, outward, upward], ring) => {
        for (let side = 0; side < sides; side++) {
            const [cos, sin] = [Math.cos((2 * Math.PI * side) / sides), -Math.sin((2 * Math.PI * side) / sides)];
            positions.push(radius * cos, y, radius * sin);
            if (outward !== undefined) normals.push(outward * cos, upward, outward * sin);
            const [a, b] = [ring * sides + side, ring * sides + ((side + 1) % sides)];
            if (ring > 0) triangles.push(a - sides, b - sides, b, a - sides, b, a);
        }
    });
    return new Mesh(positions, normals, triangles, false);
}

/** @param {number} sides */
function sphere(sides) {
    const angles = Array.from({ length: sides / 2 + 1 }, (_, ring) => (2 * Math.PI * ring) / sides);
    const profile = angles.map((angle) => [Math.sin(angle), -Math.cos(angle), Math.sin(angle), -Math.cos(angle)]);
    return lathe(profile, sides);
}

const BOX_FACES = [
    [0, 4, 6, 2],
    [1, 3, 7, 5],
    [0, 1, 5, 4],
    [2, 6, 7, 3],
    [0, 2, 3, 1],
    [4, 5, 7, 6],
];

/** Each reaches from -1 to 1 along each axis. */
export const SHAPES = {
    bead: sphere(12),
    sphere: sphere(40),
    rod: lathe(
        [
            [0, -1, 0, -1],
            [1, -1, 0, -1],
            [1, -1, 1, 0],
            [1, 1, 1, 0],
            [1, 1, 0, 1],
            [0, 1, 0, 1],
        ],
        10,
    ),
    diamond: lathe(
        [
            [0, -1],
            [1, 0],
            [0, 1],
        ],
        4,
    ),
    box: new Mesh(
        corners([-1, -1, -1], [1, 1, 1]).flat(),
        [],
        BOX_FACES.flatMap(([a, b, c, d]) => [a, b, c, a, c, d]),
    ),
};
