// Runs a scene through rollbacks. Node imports it, and so does a page, which is why it is handed the package.

export function runSample({ World, readReplay }, scene, models, goldenText) {
    const decode = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    const golden = decode(goldenText);
    const { lastTick, lastHash } = readReplay(golden);
    const world = new World(
        scene,
        Object.fromEntries(Object.entries(models).map(([name, text]) => [name, decode(text)])),
    );
    world.startRecording();
    const advanceTo = (tick) => {
        while (world.tick < tick) {
            world.save(world.tick % 8);
            world.step();
        }
    };
    for (let tick = 16; tick < lastTick; tick += 16) {
        advanceTo(tick);
        // A wrong guess, and then the last four ticks again.
        world.apply({ world: { gravity: [3, 1, 0] } });
        try {
            world.step();
        } catch (error) {
            if (error.status !== "skipped") throw error;
        }
        world.load((tick - 4) % 8);
    }
    advanceTo(lastTick);
    const [hash, replay] = [world.hash(), world.recordedBytes()];
    world.dispose();
    return {
        hash,
        lastHash,
        isGolden: replay.length === golden.length && replay.every((byte, at) => byte === golden[at]),
    };
}
