// The package in Node. `check` runs this outside the checkout, where "tautline" is the packed tarball.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as tautline from "tautline";
import { WorldView } from "tautline/three";
import { Box3, Vector3 } from "three";
import { models } from "../scripts/samples.js";
import { runSample } from "./rollbacks.js";
import { checkSamples } from "./shared.js";

const { World } = tautline;
assert.throws(() => new World(), /await init/);
await Promise.all([tautline.init(), tautline.init()]);

const v = (x, y, z) => ({ x, y, z });
const near = (value, wanted, within) => assert(Math.abs(value - wanted) <= within, `${value} is not ${wanted}`);
const fails = (call, status, message) => assert.throws(call, { name: "TautlineError", status, message });
const NAME = 'a "crate"\n\\ é 🪢\x7f';
const HOIST = {
    body: [
        { name: "floor", kind: "fixed", position: [0, -1, 0], shape: { type: "box", half_extents: [20, 1, 20] } },
        {
            name: NAME,
            tag: 2n ** 64n - 1n,
            position: new Vector3(5, 0.5, 0),
            mass: 10,
            shape: { type: "box", half_extents: v(0.5, 0.5, 0.5) },
        },
        { name: "load", position: [0, 1, 0], mass: 100, shape: undefined },
    ],
    rope: [{ name: "line", tag: 9, points: [v(0, 5, 0), v(0, 1, 0)], segments: 8, static_start: true }],
    attachment: [{ name: "eye", actor: "line", particles: "end", target: "load" }],
};

test("the samples reach their golden hashes through rollbacks", () =>
    checkSamples((scene, golden) => runSample(tautline, scene, models, golden)));

test("numbers cross exactly, as text too", () => {
    const far = v(1999999 + 2 ** -32, -(2 ** -32), 0.5);
    const world = new World({ body: [{ name: "a", kind: "kinematic", position: far }] });
    assert.deepEqual(world.body(world.find("a")).position, far);
    world.moveTo(world.find("a"), { ...far, z: 1 - 2 ** -32 }, { x: 0, y: 0, z: 0, w: 1 });
    world.step();
    assert.deepEqual([...world.poses()], [far.x, far.y, 1 - 2 ** -32, 0, 0, 0, 1]);
    near(tautline.atan2(tautline.sin(1), tautline.cos(1)), 1, 1e-9);
    assert.equal(tautline.sqrt(6.25), 2.5);
});

test("pushes follow Newton", () => {
    const world = new World({
        world: { gravity: [0, 0, 0], tick_rate: 50 },
        body: [{ mass: 10 }],
        rope: [{ points: [v(0, 9, 0), v(2, 9, 0)] }],
    });
    const [[body], [rope]] = [world.list("body"), world.list("rope")];
    world.setVelocity(body, v(1, 0, 0));
    world.setAngularVelocity(body, v(0, 0, 1));
    world.applyImpulse(body, v(0, 20, 0), v(0.125, 0, 0));
    world.applyForce(body, v(0, 0, 1500));
    world.applyTorque(body, v(0, 0, 25));
    world.applyParticleImpulse(rope, 10, v(0, 0, 0.1));
    world.step();
    const { velocity, angularVelocity } = world.body(body);
    [velocity.x, velocity.y, velocity.z, angularVelocity.z].forEach((value, at) => near(value, at + 1, 1e-5));
    assert(world.points(rope)[32] > 0 && world.tickRate === 50);
});

test("a rope is winched, read and cut", () => {
    const world = new World(HOIST);
    const [line, crate] = [world.find("line"), world.find(NAME)];
    world.winch(line, -1);
    world.step();
    const [{ kind, otherTag, otherName, touch }] = world.events();
    assert.deepEqual([kind, otherTag, otherName], ["touched", 2n ** 64n - 1n, NAME]);
    near(touch.point.x, 5, 0.01);
    near(touch.normal.y, 1, 1e-3);
    while (world.tick < 60) world.step();
    near(world.rope(line).restLength, 3, 1e-4);
    near(world.rope(line).endTension, 981, 10);
    near(world.attachment(world.find("eye")).force, 981, 10);
    near(world.poses(new Float64Array(99))[15], 2, 0.01);
    near(world.contacts()[0].force, 98.1, 1);
    assert.deepEqual(
        [world.name(crate), world.body(crate).mass, world.body(world.find("floor")).kind],
        [NAME, 10, "fixed"],
    );

    const piece = world.cut(line, 1);
    world.apply({
        command: [
            { do: "remove", name: "eye" },
            { do: "set", name: tautline.idText(piece), radius: 0.5 },
        ],
    });
    world.step();
    const [cut] = world.events();
    assert.deepEqual([cut.kind, cut.object, cut.other, cut.name, cut.tag], ["rope_cut", line, piece, "line", 9n]);
    assert.deepEqual([tautline.kindOf(piece), world.rope(piece).radius], ["rope", 0.5]);
});

test("a character walks and jumps", () => {
    const world = new World(HOIST);
    const shape = { type: "capsule", radius: 0.3, half_height: 0.6 };
    world.apply({ body: [{ name: "hero", position: [-9, 0.9, 0], mass: 80, character: {}, shape }] });
    const hero = world.find("hero");
    world.walk(hero, v(0, 0, 2));
    while (world.tick < 60) world.step();
    near(world.body(hero).velocity.z, 2, 0.02);
    assert.equal(world.body(hero).ground, world.find("floor"));
    world.jump(hero, 5);
    while (world.tick < 75) world.step();
    near(world.body(hero).velocity.y, 5 - 9.81 / 4, 0.2);
});

test("hooks and joints are read", () => {
    const world = new World({
        world: { gravity: [0, 0, 0] },
        body: [{ name: "a" }, { name: "b", position: [0.1, 0, 0] }, { name: "wheel", angular_velocity: [0, 0.5, 0] }],
        hook_group: [{ name: "hooks", points: [{ body: "a" }] }],
        loop_group: [{ name: "loops", range: 1, points: [{ body: "b" }] }],
        joint: [{ name: "axle", type: "hinge", body_a: "wheel", pivot: [0, 0, 0], axis: [0, 1, 0] }],
    });
    world.hook(world.find("hooks"), true);
    const events = [];
    while (world.tick < 120) (world.step(), events.push(...world.events()));
    const { state, target } = world.hookGroup(world.find("hooks"));
    assert.deepEqual([state, target], ["hooked", world.find("loops")]);
    assert.equal(events.find(({ kind }) => kind === "hooked").other, target);
    near(world.joint(world.find("axle")).angle, 1, 1e-3);
});

test("queries find bodies and ropes", () => {
    const world = new World(HOIST);
    const [line, crate] = [world.find("line"), world.find(NAME)];
    assert.equal(world.castRay(v(5, 9, 0), v(0, -1, 0)).distance, 8);
    assert.equal(world.castRay(v(5, 9, 0), v(0, -1, 0), 20, { mask: 2 }), undefined);
    near(world.castRay(v(-3, 3.5, 0), v(1, 0, 0), 9, { ropes: true }).along, 1.5, 1e-6);
    const pill = { type: "capsule", radius: 0.25, halfHeight: 1, position: v(5, 9, 0) };
    near(world.castShape(pill, v(0, -1, 0), 20, { skip: crate }).distance, 7.75, 1e-3);
    assert.equal(world.nearest(v(1, 1, 0), 9, { bodies: false, ropes: true }).id, line);
    const hits = world.overlap({ type: "box", halfExtents: v(4, 2, 1), position: v(2, 2.75, 0) }, { ropes: true });
    assert.deepEqual(
        hits.map(({ id }) => id),
        [line, crate],
    );
});

test("queries find actors", () => {
    const sheet = { name: "sheet", corner: [0, 2, 0], u: [2, 0, 0], v: [0, 0, 2], resolution: [3, 3] };
    const world = new World("[world]");
    world.apply({ cloth: [sheet] });
    const [above, down, id] = [v(1.1, 5, 0.9), v(0, -1, 0), world.find("sheet")];
    assert.equal(world.castRay(above, down), undefined);
    assert.equal(world.castRay(above, down, 9, { actors: true, skip: id }), undefined);
    const hit = world.castRay(above, down, 9, { actors: true });
    assert.deepEqual([hit.id, hit.particle], [id, 4]);
    near(hit.distance, 3, 0.05);
});

test("a mistake throws, and changes nothing", () => {
    const world = new World(HOIST);
    const [load, crate] = [world.find("load"), world.find(NAME)];
    world.apply({ command: [{ do: "remove", name: NAME }] });
    const before = world.hash();
    assert.throws(() => world.apply("[[body]]\n  mas = 3"), { status: "bad_text", line: 2, column: 3 });
    fails(() => world.apply({ body: [{ mass: NaN }] }), "bad_text", /`mass` needs a finite number/);
    fails(() => world.apply({ body: [{ mass: null }] }), "bad_text", /null/);
    fails(() => world.apply("[[body]]\0mass = 3"), "bad_text", /U\+0000/);
    fails(() => world.apply(`a = ${"[".repeat(100_000)}`), "bad_text", /TOML/);
    fails(() => world.body(crate), "missing", /body#1.0/);
    fails(() => world.body(world.find("nothing")), "invalid", /undefined is not an id/);
    fails(() => world.applyForce(load, [1, 2, 3]), "invalid", /not finite/);
    fails(() => world.save(0.5), "invalid", /whole number/);
    fails(() => world.load(3), "missing", /empty/);
    fails(() => world.poses(new Float64Array(13)), "short_buffer", /needs 14/);
    fails(() => world.loadBytes(world.saveBytes().subarray(1)), "bad_bytes", /damaged/);
    fails(() => world.list("bodies"), "invalid", /bodies/);
    assert.equal(world.hash(), before);
    world.dispose();
    world.dispose();
    fails(() => world.step(), "null", /disposed/);
});

test("100,000 restores leak nothing, and nor do worlds, texts and errors", () => {
    const world = new World(HOIST);
    world.step();
    world.save(0);
    const bytes = world.saveBytes();
    const work = (count) => {
        for (let restore = 0; restore < count; restore++) {
            world.load(0);
            world.loadBytes(bytes);
            if (restore % 100 !== 0) continue;
            world.step();
            new World(HOIST).dispose();
            assert.throws(() => new World(`# ${"long ".repeat(1000)}\n[[body]`));
        }
    };
    work(1000);
    // Earlier tests have left free memory, in which a leak could hide. This takes it up.
    const [ballast, grown] = [new World(), tautline.memoryBytes()];
    for (let at = 0; tautline.memoryBytes() === grown; at++) ballast.addFile(String(at), new Uint8Array(1000));
    work(1000);
    const before = tautline.memoryBytes();
    work(100_000);
    assert.equal(tautline.memoryBytes(), before);
    assert.deepEqual(world.points(world.find("line")).slice(0, 3), Float64Array.of(0, 5, 0));
    ballast.dispose();
});

test("a view follows a world through a cut and a rollback", () => {
    const [world, view] = [new World(HOIST), new WorldView()];
    const size = (id) => new Box3().setFromObject(view.meshOf(id)).getSize(new Vector3());
    world.save(0);
    const piece = world.cut(world.find("line"), 1);
    world.apply({ body: [{ name: "new", shape: { type: "sphere", radius: 2 } }] });
    view.update(world);
    const id = world.find("new");
    near(size(piece).y, 3, 0.01);
    near(size(id).y, 4, 0.01);

    world.load(0);
    world.apply({ body: [{ name: "new", shape: { type: "box", half_extents: [1, 3, 1] } }] });
    view.update(world);
    assert.deepEqual([world.find("new"), view.meshOf(piece), view.children.length], [id, undefined, 5]);
    near(size(id).y, 6, 0.01);
    near(size(world.find("line")).y, 4, 0.01);
    assert.deepEqual({ ...view.meshOf(world.find(NAME)).position }, v(5, 0.5, 0));
    world.apply({ area: [{ name: "pond", medium: { type: "water" }, half_extents: [4, 1.5, 4] }] });
    view.update(world);
    near(size(world.find("pond")).y, 3, 1e-9);
    view.dispose();
    assert.equal(view.children.length, 0);
});
