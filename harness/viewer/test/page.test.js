// Uses the page as a person would, in headless Chromium.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { after, afterEach, test } from "node:test";
import { ROOT, drawn, launch, newTab, scratch, show, tautline, view } from "./browser.js";

const browser = await launch();
const { page, complaints } = await newTab(browser, 760, 480);
after(() => browser.close());
afterEach(() => assert.deepEqual(complaints.splice(0), []));

const SWING = readFileSync(path.join(ROOT, "replays/swing.toml"), "utf8");
tautline("run", "replays/swing.toml", "--ticks", "240", "--record", scratch("swing.replay"));
const swing = view("swing", scratch("swing.replay"));

/** The middle of the picture, which no panel covers. */
const picture = async () =>
    (await page.screenshot({ clip: { x: 280, y: 100, width: 180, height: 260 } })).toString("base64");

/** The same, as the red, green and blue of each pixel. */
async function colors() {
    const bytes = await page.evaluate(
        async (png) => {
            const image = Object.assign(new Image(), { src: `data:image/png;base64,${png}` });
            await image.decode();
            const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
            pen?.drawImage(image, 0, 0);
            return pen?.getImageData(0, 0, image.width, image.height).data.join() ?? "";
        },
        await picture(),
    );
    return Array.from(bytes.matchAll(/(\d+),(\d+),(\d+),\d+/g), (pixel) => pixel.slice(1).map(Number));
}

/** @param {string} label */
const value = (label) =>
    page
        .locator("#values tr", { has: page.getByText(label, { exact: true }) })
        .locator("td div")
        .allTextContents();

/** @param {string} key */
async function press(key) {
    await page.keyboard.press(key);
    return drawn(page);
}

test("it plays, pauses, steps and seeks", async () => {
    await show(page, swing);
    await page.locator("body[data-drawn]:not([data-drawn='0'])").waitFor();
    const paused = await press("Space");
    assert.equal(await drawn(page), paused);
    assert.equal(await press("Home"), 0);
    const first = await picture();
    assert.equal(await press("ArrowRight"), 1);
    assert.equal(await press("Shift+ArrowRight"), 61);
    await page.click("#back");
    assert.equal(await drawn(page), 60);
    assert.equal(await page.textContent("#hash"), tautline("run", "replays/swing.toml", "--ticks", "60").hash);
    assert.notEqual(await picture(), first);
    await page.click("#timeline");
    assert.equal(await drawn(page), 120);
    await page.fill("#tick", "0");
    assert.equal(await press("Enter"), 0);
    assert.equal(await picture(), first);
    await press("-");
    assert.equal(await page.inputValue("#speed"), "0.5");
});

test("a click selects, and shows values and a plot", async () => {
    // The load is in the middle of the picture, and the rope runs up and to the left of it.
    await show(page, swing, "tick=0&camera=0,0,12,8,-6,0");
    const box = await page.locator("#picture").boundingBox();
    assert.ok(box);
    /** @type {(right: number, up: number) => Promise<number>} */
    const click = async (right, up) => (
        await page.mouse.click(box.width / 2 + right, box.height / 2 - up),
        drawn(page)
    );
    await click(20, -10);
    assert.equal(await page.textContent("#name"), "load");
    assert.deepEqual([(await value("mass"))[0], (await value("position"))[0]], ["10 t", "8, -6, 0 m"]);
    const plot = () =>
        page.locator("#plot").evaluate((canvas) => /** @type {HTMLCanvasElement} */ (canvas).toDataURL());
    const force = await plot();
    await page.getByRole("button", { name: "speed", exact: true }).click();
    await drawn(page);
    assert.equal(await page.textContent("#caption"), "speed over time");
    assert.notEqual(await plot(), force);
    await click(-80, 64);
    assert.equal(await page.textContent("#name"), "line");
    await click(-80, -100);
    assert.ok(await page.isHidden("#details"));

    // Let go 53° out, it pulls with 3 - 2 cos 53° = 1.8 times its weight at the bottom.
    for (const [name, label] of [
        ["load", "force"],
        ["line", "tension"],
        ["top", "force"],
    ]) {
        await show(page, swing, `tick=101&select=${name}`);
        assert.match((await value(label))[0], /^17[67](\.\d)? kN$/);
    }
});

test("the camera orbits, pans and zooms, and the address brings a view back", async () => {
    await show(page, swing, "tick=100&camera=0,0,20,0,-5,0");
    const pictures = [await picture()];
    for (const button of /** @type {const} */ (["left", "right"])) {
        await page.mouse.move(380, 200);
        await page.mouse.down({ button });
        await page.mouse.move(350, 220);
        await page.mouse.up({ button });
        await drawn(page);
        pictures.push(await picture());
    }
    await page.mouse.wheel(0, 200);
    await page.waitForURL(/camera=10\.313,6\.875,25\.4/);
    await drawn(page);
    assert.equal(new Set([...pictures, await picture()]).size, 4);
    const address = page.url();
    await page.reload();
    assert.equal(await drawn(page), 100);
    await press("x");
    await page.waitForURL(`${address}&xray=1`);

    await show(page, swing, "tick=9999&select=nothing&camera=a&colour=red");
    assert.match(String(await page.textContent("#refused")), /colour=red, tick=9999, camera=a, select=nothing/);
});

test("two replays open where they first differ", async () => {
    const push = '\n[[command]]\ntick = 70\ndo = "force"\nbody = "load"\nforce = [0, 0, 900_000]\n';
    tautline("run", scratch("pushed.toml", SWING + push), "--ticks", "240", "--record", scratch("pushed.replay"));
    const overlay = view("overlay", scratch("swing.replay"), scratch("pushed.replay"));
    assert.equal(await show(page, overlay, "select=load"), 71);
    assert.match(String(await page.textContent("details")), /tick 71.*"load"/);
    assert.notEqual(await page.textContent("#hash"), await page.textContent("#other-hash"));
    assert.match((await value("velocity"))[1], /, 1\.5 m\/s$/);
    await press("ArrowLeft");
    assert.equal(await page.textContent("#hash"), await page.textContent("#other-hash"));
    assert.equal(await press("]"), 71);

    // The second is drawn only where it is not the first.
    for (const tick of [70, 110]) {
        await show(page, overlay, `tick=${tick}&camera=60,10,30,0,-6,0&panels=0`);
        const magenta = (await colors()).filter(([red, green, blue]) => Math.min(red, blue) > green + 40);
        assert.equal(magenta.length > 50, tick === 110, `${magenta.length} at tick ${tick}`);
    }
});

test("a hostile name stays text", async () => {
    const name = "</script><img id=x src=y onerror=alert(1)>&amp;Kräne";
    const removal = '\n[[command]]\ntick = 3\ndo = "remove"\nname = "load"\n';
    const scene = scratch("<b id=x>.toml", (SWING + removal).replaceAll('"load"', `"${name}"`));
    await show(
        page,
        view("hostile", scene, "replays/swing.toml", "--ticks", "5"),
        `tick=4&select=${encodeURIComponent(name)}`,
    );
    assert.equal(await page.textContent("#name"), name);
    for (const list of ["#news", "#objects", "details"])
        assert.ok((await page.textContent(list))?.includes(name), list);
    assert.ok((await page.title()).startsWith("<b id=x>.toml"));
    assert.equal(await page.locator("#x").count(), 0);
});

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
        await page.mouse.click(380, 200);
        await drawn(page);
        assert.deepEqual([await page.textContent("#name"), (await value("state"))[0]], ["flag", state]);
    }
});

test("every sample is drawn", async () => {
    const samples = readdirSync(path.join(ROOT, "replays")).filter((name) => name.endsWith(".toml"));
    assert.ok(samples.length > 10);
    const small = await newTab(browser, 240, 160);
    for (const sample of samples) {
        const file = view(sample, `replays/${sample}`, "--from", "95", "--ticks", "5");
        assert.equal(await show(small.page, file, "tick=100&panels=0"), 100, sample);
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
