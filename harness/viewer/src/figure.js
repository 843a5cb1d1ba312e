// One object at one moment, which may lie between two ticks.

import { ASLEEP, OFF, ROTATION_STEPS, SHADE_STEPS, STEPS } from "#viewer/format";
import { UNTURNED, ZERO, add, compose, inverse, rotate, subtract, turnOf, vectorAt } from "#viewer/vector";
/** @import { Track } from "#viewer/track" */
/** @import { Turn, Vector } from "#viewer/vector" */

/** The space that is drawn in: y is up, and the origin is near the action so that a GPU's floats suffice. */
export class Space {
    /**
     * @param {Vector} origin In the world.
     * @param {Turn} upright
     */
    constructor(origin = ZERO, upright = UNTURNED) {
        this.origin = origin;
        this.upright = upright;
    }

    /** @param {Vector} point */
    fromWorld(point) {
        return rotate(this.upright, subtract(point, this.origin));
    }

    /** @param {Vector} point */
    toWorld(point) {
        return add(rotate(inverse(this.upright), point), this.origin);
    }
}

/** Gives its form's numbers in the order in which they were written. */
export class Figure {
    #space;
    #now;
    #next;
    #share;
    #offset;

    /**
     * @param {Track} track
     * @param {number} time In frames.
     * @param {Space} space
     */
    constructor(track, time, space) {
        const frame = Math.floor(time);
        this.track = track;
        this.time = time;
        this.look = track.look(frame);
        this.#space = space;
        this.#now = track.numbers(frame);
        this.#share = time - frame;
        this.#offset = this.look.readings.reduce((sum, [, , count]) => sum + count, 1);
        this.isAsleep = Boolean(this.#now[0] & ASLEEP);
        this.isOff = Boolean(this.#now[0] & OFF);

        // Contacts have no identity from one tick to the next.
        const goesOn = this.#share > 0 && track.has(frame + 1) && this.look.form !== "contacts";
        const next = goesOn && track.look(frame + 1) === this.look ? track.numbers(frame + 1) : undefined;
        this.isBlended = next?.length === this.#now.length;
        this.#next = next && this.isBlended ? next : this.#now;
    }

    get hasMore() {
        return this.#offset < this.#now.length;
    }

    /** Its form's numbers that are yet to be read, as they are stored. */
    get rest() {
        return this.#now.subarray(this.#offset);
    }

    whole() {
        return this.#now[this.#offset++];
    }

    #blended(sign = 1) {
        const index = this.#offset++;
        return this.#now[index] + (sign * this.#next[index] - this.#now[index]) * this.#share;
    }

    number() {
        return this.#blended() / STEPS;
    }

    /** @returns {Vector} */
    sizes() {
        return [this.number(), this.number(), this.number()];
    }

    point() {
        return this.#space.fromWorld(this.sizes());
    }

    direction() {
        return rotate(this.#space.upright, this.sizes());
    }

    turn() {
        const indices = [0, 1, 2, 3].map((part) => this.#offset + part);
        const agreement = indices.reduce((sum, index) => sum + this.#now[index] * this.#next[index], 0);
        const parts = indices.map(() => this.#blended(agreement < 0 ? -1 : 1) / ROTATION_STEPS);
        return compose(this.#space.upright, turnOf(vectorAt(parts, 0), parts[3]));
    }

    /** A force in newtons, to a few percent. */
    shade() {
        return Math.sinh(this.#blended() / SHADE_STEPS);
    }

    /**
     * Reads items for as long as there are numbers.
     * @template T
     * @param {() => T} read
     */
    list(read) {
        const items = [];
        while (this.hasMore) items.push(read());
        return items;
    }
}
