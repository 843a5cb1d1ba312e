// The recording in the page: one film, or two that are laid over each other.

import { inflate } from "#viewer/coding";
import { HASH_BYTES, MESH_STEPS } from "#viewer/format";
import { Mesh } from "#viewer/mesh";
import { Track } from "#viewer/track";
/** @import { Bytes } from "#viewer/coding" */
/** @import { FilmHeader, Header } from "#viewer/format" */

/**
 * @param {Track[]} tracks
 * @param {"key" | "id"} field
 */
function groupBy(tracks, field) {
    /** @type {Map<string, Track[]>} */
    const groups = new Map(tracks.map((track) => [track[field], []]));
    tracks.forEach((track) => groups.get(track[field])?.push(track));
    return groups;
}

export class Film {
    #hashes;
    #byKey;
    #byId;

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
        this.#byKey = groupBy(this.tracks, "key");
        this.#byId = groupBy(this.tracks, "id");
        for (const track of this.tracks.filter(({ key, id }) => key !== id)) {
            const isShared = this.#byId.has(track.key) || this.#byKey.get(track.key)?.some(({ id }) => id !== track.id);
            if (isShared) track.label = `${track.key} (${track.id})`;
        }
    }

    /** @param {number} frame */
    has(frame) {
        return frame >= this.first && frame <= this.last;
    }

    /**
     * The object of an id, or else of a name, so that no name can hide an object. Of several it is one that exists
     * at the frame.
     * @param {string} word
     * @param {number} frame
     * @returns {Track | undefined}
     */
    find(word, frame) {
        const tracks = this.#byId.get(word) ?? this.#byKey.get(word) ?? [];
        return tracks.find((track) => track.has(frame)) ?? tracks[0];
    }

    /**
     * What stands here for an object of the other film: one of its kind and name, and if possible of its id.
     * @param {Track} track
     * @param {number} frame
     * @returns {Track | undefined}
     */
    twinOf({ id, key, kind }, frame) {
        const exact = this.#byId.get(id)?.find((track) => track.key === key && track.has(frame));
        if (exact) return exact;
        const namesakes = (this.#byKey.get(key) ?? []).filter((track) => track.kind === kind);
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
        /** Where two films first differ, if that is on the page. */
        this.partingFrame = header.parting?.frame ?? undefined;
        this.films = header.films.map((film) => new Film(film, bytes));
        this.lastFrame = Math.max(...this.films.map((film) => film.last));
    }

    /** @param {string} base64 */
    static async unpack(base64) {
        return new Recording(await inflate(base64));
    }

    /**
     * @param {string} word An id or a name.
     * @param {number} frame
     */
    find(word, frame) {
        return this.films.map((film) => film.find(word, frame)).find(Boolean);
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

    /**
     * Seconds since tick 0.
     * @param {number} frame
     */
    clock(frame) {
        const [{ header, first }] = this.films;
        return Math.max(header.seconds + this.seconds(frame) - this.seconds(first), 0);
    }

    /** @param {number} frame */
    differsAt(frame) {
        const [a, b] = this.films;
        if (!b || !a.has(frame) || !b.has(frame)) return false;
        const other = b.hashBytes(frame);
        return a.hashBytes(frame).some((byte, index) => byte !== other[index]);
    }
}
