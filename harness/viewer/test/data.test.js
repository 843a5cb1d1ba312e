// What the page decodes, against the trace of the same run.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Figure, Space } from "#viewer/figure";
import { Recording } from "#viewer/film";
import { outline, survey } from "#viewer/stage";
import { distance, vectorAt } from "#viewer/vector";
import { scratch, tautline, view } from "./browser.js";

const TICKS = 200;
const WORLD = new Space();

/** @param {string} file */
function unpack(file) {
    return Recording.unpack(readFileSync(file, "utf8").split('application/octet-stream">')[1].split("<")[0]);
}

/** @type {(found: readonly number[], expected: number[]) => void} */
const assertNear = (found, expected) =>
    assert.ok(distance(vectorAt(found, 0), vectorAt(expected, 0)) < 1e-4, `${found} is not ${expected}`);

// Between them they create, remove, cut, winch, wrap, break and sleep.
const SAMPLES = ["mishap", "bridge", "grapple", "hanging-sign"].map((name) => `replays/${name}.toml`);

for (const sample of [...SAMPLES, "harness/viewer/test/actors.toml"]) {
    test(`${sample} is as its trace says, in whatever order it is sought`, async () => {
        const scene = [sample, "--ticks", String(TICKS)];
        tautline("run", ...scene, "--trace", scratch("trace"));
        const trace = readFileSync(scratch("trace"), "utf8")
            .trim()
            .split("\n")
            .map((line) => JSON.parse(line));
        const [film] = (await unpack(view("page", ...scene))).films;
        const onwards = [...trace.keys()];
        for (const tick of [...onwards, ...onwards.toReversed(), ...onwards.map((step) => (step * 71) % (TICKS + 1))]) {
            const line = trace[tick];
            assert.equal(film.hash(tick), line.hash);
            for (const [kind, objects] of Object.entries({
                body: line.bodies,
                rope: line.ropes,
                actor: { ...line.rods, ...line.cloths, ...line.soft_bodies },
                attachment: line.attachments,
                joint: line.joints,
            })) {
                const tracks = film.tracks.filter((track) => track.kind === kind && track.has(tick));
                assert.deepEqual(tracks.map((track) => track.key).sort(), Object.keys(objects).sort());
                tracks.forEach((track) => compare(new Figure(track, tick, WORLD), film, objects[track.key]));
            }
            const events = film.header.events.filter(([frame]) => frame === tick).map(([, type]) => type);
            assert.deepEqual(
                events,
                line.events.map((/** @type {{ type: string }} */ event) => event.type),
            );
        }
    });
}

/**
 * @param {Figure} figure
 * @param {Recording["films"][0]} film
 * @param {{ position: number[], points: number[][], force: number, broken: boolean, asleep: boolean }} object
 */
function compare(figure, film, object) {
    if (figure.look.form === "solid") return assertNear(figure.point(), object.position);
    if (figure.look.form === "tube" || figure.look.form === "sheet") {
        const { points } = outline(figure, film);
        assert.deepEqual([points.length, figure.isAsleep], [object.points.length, object.asleep]);
        return points.forEach((point, index) => assertNear(point, object.points[index]));
    }
    const [force] = figure.track.readings(figure.time)[0].values;
    assert.ok(Math.abs(force - object.force) < 1e-4 * (1 + object.force), `${force} is not ${object.force}`);
    assert.equal(figure.isOff, object.broken);
}

test("a world that is far out and has z up is drawn upright about its action", async () => {
    const scene = "[world]\ngravity = [0, 0, -10]\n[[body]]\nposition = [1_900_000.125, -1_000_000, 5]";
    const recording = await unpack(view("far", scratch("far.toml", scene), "--ticks", "30"));
    const [track, { space }] = [recording.films[0].tracks[0], survey(recording)];
    assertNear(new Figure(track, 0, WORLD).point(), [1_900_000.125, -1_000_000, 5]);
    const [start, between, end] = [0, 29.5, 30].map((time) => new Figure(track, time, space).point());
    assertNear(end, [0, -start[1], 0]);
    assert.ok(Math.abs(start[1] - end[1] - 1.25) < 0.02 && Math.abs(between[1] - end[1] - 0.041) < 0.002);
});
