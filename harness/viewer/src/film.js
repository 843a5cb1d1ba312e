// The recording in the page: one film, or two that are laid over each other.

import { inflate } from "#viewer/coding";
import { HASH_BYTES, MESH_STEPS } from "#viewer/format";
import { Mesh } from "#viewer/mesh";
import { Track } from "#viewer/track";
/** @import { Bytes } from "#viewer/coding" */
/** @import { FilmHeader, Header } from "#viewer/format" */

export class Film {
    #hashes;
    /** @type {Map<string, Track[]>} */
    #byKey = new Map();

    /**
     * @param {FilmHeader} header
     * @param {Bytes} body
     */
    constructor(header, body) {
        this.header = header;
        this.first = header.first;
        this.last = header.first + header.count - 1;
        this.#hashes = body.take(header.count * HASH_BYTES);
        this.meshes = Array.from({ length: header.meshes }, () => {
            const positions = body.triples().map((step) => step / MESH_STEPS);
            return new Mesh(positions, body.triples(), body.triples());
        });
        this.tracks = header.tracks.map((track, index) => new Track(track, header.looks, body, index + 1));
        for (const track of this.tracks) {
            const namesakes = this.#byKey.get(track.key) ?? [];
            namesakes.push(track);
            this.#byKey.set(track.key, namesakes);
        }
    }

    /** @param {number} frame */
    has(frame) {
        return frame >= this.first && frame <= this.last;
    }

    /**
     * The object of a name. Of several it is one that exists at the frame.
     * @param {string} key
     * @param {number} frame
     * @param {string} [kind]
     * @returns {Track | undefined}
     */
    find(key, frame, kind) {
        const namesakes = (this.#byKey.get(key) ?? []).filter((track) => !kind || track.kind === kind);
        return namesakes.find((track) => track.has(frame)) ?? namesakes[0];
    }

    /** @param {number} frame */
    hashBytes(frame) {
        return this.#hashes.subarray((frame - this.first) * HASH_BYTES, (frame - this.first + 1) * HASH_BYTES);
    }

    /** @param {number} frame */
    hash(frame) {
        if (!this.has(frame)) return "";
        return Array.from(this.hashBytes(frame), (byte) => byte.toString(16).padStart(2, "0")).join("");
    }
}

export class Recording {
    #firstTick;

    /** @param {Bytes} bytes */
    constructor(bytes) {
        /** @type {Header} */
        const header = JSON.parse(new TextDecoder().decode(bytes.take(bytes.unsigned())));
        this.#firstTick = BigInt(header.first_tick);
        this.parting = header.parting;
        this.films = header.films.map((film) => new Film(film, bytes));
        this.lastFrame = Math.max(...this.films.map((film) => film.last));
    }

    /** @param {string} base64 */
    static async unpack(base64) {
        return new Recording(await inflate(base64));
    }

    /** @param {number} frame */
    tick(frame) {
        return String(this.#firstTick + BigInt(frame));
    }

    /** @param {string} tick Digits. */
    frame(tick) {
        return Number(BigInt(tick) - this.#firstTick);
    }

    /**
     * Ticks a second, in the step from a frame.
     * @param {number} frame
     */
    rate(frame) {
        const { rates } = this.films[0].header;
        return (rates.findLast(([from]) => from <= frame + 1) ?? rates[0])[1];
    }

    /**
     * Since the page's first tick.
     * @param {number} time In frames.
     */
    seconds(time) {
        const { rates } = this.films[0].header;
        const start = (/** @type {number} */ index) => Math.min(time, index ? (rates[index]?.[0] ?? Infinity) - 1 : 0);
        return rates.reduce((sum, [, rate], index) => sum + (start(index + 1) - start(index)) / rate, 0);
    }

    /** @param {number} frame */
    differsAt(frame) {
        const [a, b] = this.films;
        if (!b || !a.has(frame) || !b.has(frame)) return false;
        const other = b.hashBytes(frame);
        return a.hashBytes(frame).some((byte, index) => byte !== other[index]);
    }
}
