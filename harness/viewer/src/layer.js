// A list of things to draw in one way: copies of rigid meshes, and triangles that are made anew each time.

import { SHAPES } from "#viewer/mesh";
import { UNTURNED, Y, ZERO, arc, cube, distance, mix, subtract, unit } from "#viewer/vector";
/** @import { Mesh } from "#viewer/mesh" */
/** @import { Turn, Vector } from "#viewer/vector" */

/** How the shader treats a surface. */
export const SURFACE = { plain: 0, body: 1, glowing: 2, flat: 3, bubble: 4, water: 5, scenery: 6 };

/**
 * @typedef {object} Paint
 * @property {Vector} color
 * @property {number} alpha
 * @property {number} surface
 * @property {number} pick What a click on it selects, or 0.
 * @property {boolean} isAsleep
 * @property {boolean} isSelected
 */

/** A list of numbers that keeps its memory from one picture to the next. */
class Floats {
    #numbers = new Float32Array(256);
    count = 0;

    /** @param {readonly number[]} numbers */
    add(numbers) {
        if (this.count + numbers.length > this.#numbers.length) {
            const larger = new Float32Array(2 * this.#numbers.length);
            larger.set(this.#numbers);
            this.#numbers = larger;
        }
        for (let index = 0; index < numbers.length; index++) this.#numbers[this.count++] = numbers[index];
        return this;
    }

    /**
     * @param {Paint} paint
     * @param {Vector} color
     */
    addPaint({ alpha, pick, surface, isAsleep, isSelected }, color) {
        return this.add(color).add([alpha, pick, surface, Number(isAsleep), Number(isSelected)]);
    }

    get filled() {
        return this.#numbers.subarray(0, this.count);
    }
}

/** The shader's inputs and their sizes, in the order in which a layer writes them. */
export const COPY_INPUTS = { color: 4, traits: 4, pattern: 3, place: 3, turn: 4, size: 3 };
export const VERTEX_INPUTS = { color: 4, traits: 4, pattern: 3, position: 3, normal: 3 };

export class Layer {
    /** @type {Map<Mesh, Floats>} */
    copies = new Map();
    vertices = new Floats();
    vertexCount = 0;
    /** @type {number[]} */
    triangles = [];

    clear() {
        for (const copies of this.copies.values()) copies.count = 0;
        this.vertices.count = this.vertexCount = this.triangles.length = 0;
    }

    /**
     * @param {Mesh} mesh
     * @param {Paint} paint
     * @param {Vector} place
     * @param {Vector} size
     * @param {Turn} turn
     * @param {Vector} pattern For water, how far its ripples have drifted.
     */
    copy(mesh, paint, place, size, turn = UNTURNED, pattern = ZERO) {
        const copies = this.copies.get(mesh) ?? new Floats();
        this.copies.set(mesh, copies);
        copies.addPaint(paint, paint.color).add(pattern).add(place).add(turn).add(size);
    }

    /**
     * @param {Paint} paint
     * @param {Vector} place
     * @param {number} radius
     */
    bead(paint, place, radius) {
        this.copy(SHAPES.bead, paint, place, cube(radius));
    }

    /**
     * @param {Paint} paint
     * @param {Vector} from
     * @param {Vector} to
     * @param {number} radius
     */
    rod(paint, from, to, radius) {
        const half = distance(from, to) / 2;
        if (half === 0) return;
        this.copy(SHAPES.rod, paint, mix(from, to, 0.5), [radius, half, radius], arc(Y, unit(subtract(to, from))));
    }

    /**
     * @param {Paint} paint
     * @param {Vector} position
     * @param {Vector} normal
     * @param {Vector} color
     * @param {Vector} pattern For a rope, the phase of its strands and how deep they are.
     * @returns {number} Its index, for `triangles`.
     */
    vertex(paint, position, normal, color = paint.color, pattern = ZERO) {
        this.vertices.addPaint(paint, color).add(pattern).add(position).add(normal);
        return this.vertexCount++;
    }

    /**
     * Triangles from a hub to each two neighbours on a rim.
     * @param {Paint} paint
     * @param {Vector} hub
     * @param {Vector[]} rim
     */
    fan(paint, hub, rim) {
        const first = this.vertex(paint, hub, ZERO);
        rim.forEach((point, index) => {
            const vertex = this.vertex(paint, point, ZERO);
            if (index > 0) this.triangles.push(first, vertex - 1, vertex);
        });
    }
}
