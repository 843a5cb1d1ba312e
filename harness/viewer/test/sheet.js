// A page with a waving sheet, which is written here since no object of the library is drawn as one.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { ASLEEP, HASH_BYTES, STEPS } from "#viewer/format";
import { scratch } from "./browser.js";

const SIDE = 12;

/** @type {(number: number) => number[]} */
const unsigned = (number) => (number < 128 ? [number] : [128 + (number % 128), ...unsigned(Math.floor(number / 128))]);

/** @type {(numbers: number[], guess: (index: number) => number) => number[]} */
const differences = (numbers, guess) =>
    numbers
        .map((number, index) => number - guess(index))
        .flatMap((rest) => unsigned(rest < 0 ? -2 * rest - 1 : 2 * rest));

/**
 * The sheet is called "flag", and is 2 m square about the origin, facing z. At its second and last tick it sleeps.
 * @param {string} model A page whose code it takes.
 */
export function pageWithSheet(model) {
    const cells = Array.from({ length: SIDE ** 2 }, (_, index) => index);
    const triangles = cells
        .filter((at) => at % SIDE < SIDE - 1 && at + SIDE < cells.length)
        .flatMap((at) => [at, at + 1, at + SIDE, at + SIDE, at + 1, at + SIDE + 1]);
    const [first, second] = [0, 1].map((tick) => {
        const points = cells.flatMap((at) => {
            const [x, y] = [at % SIDE, Math.floor(at / SIDE)].map((step) => (2 * step) / (SIDE - 1) - 1);
            return [x, y, 0.25 * Math.sin(4 * x + y + tick)];
        });
        return [tick * ASLEEP, ...points.map((metres) => Math.round(metres * STEPS))];
    });
    const mesh = [
        0,
        0,
        ...unsigned(triangles.length / 3),
        ...differences(triangles, (index) => triangles[index - 3] ?? 0),
    ];
    const track = [
        ...unsigned(first.length),
        ...differences(first, () => 0),
        ...unsigned(second.length),
        ...differences(second, (index) => first[index]),
    ];
    /** @type {import("#viewer/format").FilmHeader} */
    const film = {
        title: "sheet",
        warnings: [],
        first: 0,
        count: 2,
        gravity: [0, -1, 0],
        rates: [[0, 60]],
        events: [],
        meshes: 1,
        looks: [{ name: "flag", form: "sheet", mesh: 0, facts: [], readings: [] }],
        tracks: [{ id: "cloth#0.0", first: 0, count: 2, looks: [[0, 0]], blocks: [track.length] }],
    };
    const header = Buffer.from(JSON.stringify({ first_tick: "0", films: [film], parting: null }));
    const data = Buffer.from([
        ...unsigned(header.length),
        ...header,
        ...Buffer.alloc(2 * HASH_BYTES),
        ...mesh,
        ...track,
    ]);
    return scratch(
        "sheet.html",
        readFileSync(model, "utf8").replace(/(?<=octet-stream">)[^<]*/, gzipSync(data).toString("base64")),
    );
}
