// What is drawn.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { test } from "node:test";
import { ROOT, newTab, scratch, show, view } from "../browser.js";
import { browser, click, colors, page, swing, value } from "./tab.js";

test("a cloth is drawn and picked from both sides, and shows that it sleeps", async () => {
    const points = "[[-1, -1, 0], [0, -1, 0.5], [1, -1, 0], [-1, 1, 0], [0, 1, 0.5], [1, 1, 0]]";
    const cloth = `[[cloth]]\nname = "flag"\npoints = ${points}\ntriangles = [[0, 1, 3], [3, 1, 4], [1, 2, 4], [4, 2, 5]]`;
    const file = view("flag", scratch("flag.toml", `[world]\ngravity = [0, 0, 0]\n${cloth}`), "--ticks", "200");
    for (const [tick, yaw, state] of [
        [0, 0, "active"],
        [0, 180, "active"],
        [200, 0, "asleep"],
    ]) {
        await show(page, file, `tick=${tick}&camera=${yaw},0,3,0,0,0`);
        const pixels = await colors();
        assert.ok(
            pixels.every(([red, , blue]) => red > blue === (state === "active")),
            `${state} from ${yaw}°`,
        );
        assert.ok(new Set(pixels.map(String)).size > 20, "its two flat halves are shaded smoothly");
        await click(0, 0);
        assert.deepEqual([await page.textContent("#name"), (await value("state"))[0]], ["flag", state]);
    }
});

test("every sample is drawn", async () => {
    const samples = readdirSync(path.join(ROOT, "replays")).filter((name) => name.endsWith(".toml"));
    assert.ok(samples.length > 10);
    const small = await newTab(browser, 240, 160);
    for (const name of samples) {
        const file = view(name, `replays/${name}`, "--from", "95", "--ticks", "5");
        assert.equal(await show(small.page, file, "tick=100&panels=0"), 100, name);
    }
    assert.deepEqual(small.complaints, []);
});

test("without WebGL it says so", async () => {
    const tab = await newTab(browser, 400, 300);
    await tab.page.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null));
    await tab.page.goto(String(pathToFileURL(swing)));
    await tab.page.getByText("WebGL 2, which this browser does not have").waitFor();
    assert.deepEqual(tab.complaints, []);
});
