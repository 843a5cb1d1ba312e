// What happened when: the world's events, and objects that came or went.

/** @import { Recording } from "#viewer/film" */

/** @typedef {{ frame: number, text: string, color: string, weight: number }} Happening */

/** The first that matches a type gives its colour, and how much it matters. */
const CLASSES = [
    { types: /differ/, color: "#ff5ad9", weight: 4 },
    { types: /broke|cut|lost|tor[en]/, color: "#ff6b6b", weight: 3 },
    { types: /hook/, color: "#6fe08a", weight: 2 },
    { types: /created|removed/, color: "#7fb6ff", weight: 2 },
    { types: /./, color: "#8791a3", weight: 1 },
];

/**
 * In the order of time, and of weight within a tick.
 * @param {Recording} recording
 */
export function happenings({ films, partingFrame }) {
    /** @type {Map<string, Happening>} */
    const found = new Map();
    for (const film of films) {
        /** @type {Map<string, number>} */
        const repeats = new Map();
        /** @type {(frame: number, type: string, ...names: string[]) => void} */
        const add = (frame, type, ...names) => {
            const { color, weight } = CLASSES.find(({ types }) => types.test(type)) ?? CLASSES[0];
            const text = [type.replaceAll("_", " "), names.filter(Boolean).join(", ")].filter(Boolean).join(": ");
            // What both films have is listed once, but what one has twice is listed twice.
            const key = `${frame} ${text}`;
            repeats.set(key, (repeats.get(key) ?? 0) + 1);
            found.set(`${repeats.get(key)} ${key}`, { frame, text, color, weight });
        };
        if (partingFrame !== undefined) add(partingFrame, "the two first differ");
        film.header.events.forEach((event) => add(...event));
        for (const track of film.tracks) {
            if (track.first > film.first) add(track.first, "created", track.key);
            if (track.last < film.last) add(track.last + 1, "removed", track.key);
        }
    }
    return [...found.values()].sort((a, b) => a.frame - b.frame || b.weight - a.weight);
}
