// frame.rs in JavaScript.
import { readFileSync } from "node:fs";
import { init, World } from "../web/dist/index.js";

await init();
const [TICKS, SLOTS] = [360, 9];
const dashes = new Float64Array(new Uint8Array(readFileSync("dashes.bin")).buffer);
const world = new World(readFileSync("chained.toml", "utf8"));
const [[, ...players], ropes, numbers] = [world.list("body"), world.list("rope"), new Float64Array(3072)];
world.save(SLOTS);
for (let pass = 0; pass < 2; pass++) {
    world.load(SLOTS);
    world.save(0);
    const began = performance.now();
    for (let frame = 0; frame < TICKS; frame++) {
        const first = Math.max(0, frame - (SLOTS - 1));
        world.load(first % SLOTS);
        for (let tick = first; tick <= frame; tick++) {
            if (tick % 25 === 10) {
                players.forEach((player, at) => {
                    const [x, y, z] = dashes.subarray(12 * Math.floor(tick / 25) + 3 * at);
                    world.setVelocity(player, { x, y, z });
                });
            }
            world.step();
            world.save((tick + 1) % SLOTS);
            world.hash();
        }
        world.poses(numbers);
        for (const rope of ropes) world.points(rope, numbers);
    }
    console.log(`${((performance.now() - began) * 1e3) / TICKS} ${world.hash()}`);
}
