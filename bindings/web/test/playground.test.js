// The playground, opened as a file and worked as a user would. With SCREENSHOTS set to a folder, it leaves some there.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { init, readReplay, World } from "tautline";
import { scenes } from "../scripts/samples.js";
import { launch, newTab } from "./shared.js";

await init();
const browser = await launch();
after(() => browser.close());

const NAME = "<img src=x onerror=alert(1)>";
// It is at rest, so that the view's middle is on the rope, and only a player changes it.
const SCENE = `[[body]]
name = "load"
position = [0, -3, 0]
mass = 100
shape = { type = "box", half_extents = [1, 1, 1] }
[[rope]]
name = "${NAME}"
points = [[0, 4, 0], [0, -2, 0]]
static_start = true
[[attachment]]
actor = "${NAME}"
particles = "end"
target = "load"
`;

async function open(context, options = { viewport: { width: 900, height: 560 } }) {
    const { page, errors } = await newTab(browser, options);
    page.on("request", (request) => /^(file|data|blob):/.test(request.url()) || errors.push(request.url()));
    await page.goto(new URL("../playground.html", import.meta.url).href);
    await ticks(page, 1);
    context.after(async () => {
        await page.close();
        assert.deepEqual(errors, []);
    });
    return page;
}

const text = (page, selector) => page.locator(selector).first().textContent();
const frame = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
const shoot = (page, name) =>
    process.env.SCREENSHOTS && page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });

async function ticks(page, count) {
    await frame(page);
    const wanted = Number(await text(page, "#tick")) + count;
    await page.waitForFunction((tick) => Number(document.getElementById("tick").textContent) >= tick, wanted);
}

async function run(page, scene) {
    await page.check("#edit");
    await page.fill("#text", scene);
    await page.click("#run");
}

/** A place in a pane, as shares of its size. */
async function place(page, pane, across, down) {
    const { x, y, width, height } = await page.locator("canvas").nth(pane).boundingBox();
    return [x + across * width, y + down * height];
}

async function drag(page, pane) {
    await page.mouse.move(...(await place(page, pane, 0.5, 0.7)));
    await page.mouse.down();
    await page.mouse.move(...(await place(page, pane, 0.8, 0.6)), { steps: 3 });
    await ticks(page, 20);
    await page.mouse.up();
}

async function pause(page) {
    await page.click("#play");
    await frame(page);
    return { tick: Number(await text(page, "#tick")), hash: await text(page, "code") };
}

/** Saves the replay, and checks that it verifies and ends as the page does. */
async function checkReplay(page, { tick, hash }) {
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save")]);
    const path = await download.path();
    assert.deepEqual(readReplay(readFileSync(path), { verify: true }), {
        firstTick: 0,
        lastTick: tick,
        lastHash: hash,
    });
    if (process.env.TAUTLINE)
        assert(execFileSync(process.env.TAUTLINE, ["verify", path], { encoding: "utf8" }).includes(hash));
}

function untouched(tick) {
    const world = new World(SCENE);
    while (world.tick < tick) world.step();
    return world.hash();
}

test("a player drags, winches, cuts, rewinds and saves", async (context) => {
    const page = await open(context);
    await shoot(page, "first");
    await run(page, SCENE);
    await ticks(page, 5);
    assert.deepEqual([await text(page, "#rope"), await page.locator("img").count()], [NAME, 0]);
    const still = await pause(page);
    assert.equal(still.hash, untouched(still.tick));

    await drag(page, 0);
    const dragged = await pause(page);
    assert.notEqual(dragged.hash, untouched(dragged.tick));
    await page.click("text=Reel in");
    await page.waitForFunction(() => parseFloat(document.getElementById("reading").textContent) < 5.7);
    await checkReplay(page, await pause(page));

    for (const { tick, hash } of [still, dragged, still]) {
        await page.fill("#timeline", String(tick));
        await frame(page);
        assert.equal(await text(page, "code"), hash);
    }
    await page.check("#cut");
    await page.mouse.click(...(await place(page, 0, 0.5, 0.45)));
    await ticks(page, 10);
    assert.equal(await page.locator("#rope option").count(), 2);
    await shoot(page, "cut");
    await checkReplay(page, await pause(page));
});

test("two peers roll back over a bad link, and agree", async (context) => {
    const page = await open(context);
    await run(page, SCENE);
    await page.uncheck("#edit");
    await page.check("#peers");
    await page.fill("#loss", "50");
    await drag(page, 1);
    await page.mouse.click(...(await place(page, 0, 0.1, 0.5)));
    await page.click("text=Pay out");
    await page.waitForFunction(() =>
        [...document.querySelectorAll("figcaption")].every((each) => /rollbacks [1-9]/.test(each.textContent)),
    );
    await ticks(page, 30);
    assert.equal(await page.getAttribute("#stage", "data-hashes"), "equal");
    await shoot(page, "peers");
    const end = await pause(page);
    assert.deepEqual(await page.locator("code").allTextContents(), [end.hash, end.hash]);
    await checkReplay(page, end);

    await page.fill("#timeline", String(end.tick - 25));
    await page.click("text=Reel in");
    await ticks(page, 40);
    const branch = await pause(page);
    assert.deepEqual(await page.locator("code").allTextContents(), [branch.hash, branch.hash]);
    await checkReplay(page, branch);
});

test("an error points at its line, and every sample opens", async (context) => {
    const page = await open(context, { viewport: { width: 700, height: 420 } });
    await run(page, SCENE.replace('target = "load"', `target = "${NAME}!"`));
    assert.match(await text(page, "#error"), /^line 13, column 10: .*<img src=x/);
    assert.equal(await page.$eval("#text", (area) => area.value.slice(0, area.selectionStart).split("\n").length), 13);
    assert(await page.isVisible("#mark"));
    await shoot(page, "error");
    for (const name of Object.keys(scenes).filter((each) => each !== "gantry")) {
        await page.selectOption("#sample", name);
        await frame(page);
        assert.deepEqual([name, await text(page, "#error"), await text(page, "#status")], [name, "", ""]);
    }
    await page.selectOption("#sample", "gantry");
    assert.match(await page.inputValue("#text"), /onerror/);
});

test("it fits a phone, and takes a tap", async (context) => {
    const page = await open(context, { viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true });
    await shoot(page, "phone");
    await page.check("#peers");
    await ticks(page, 10);
    await shoot(page, "phone-peers");
    const outside = await page.$$eval("button, select, input, canvas", (all) =>
        all
            .filter((each) => each.getBoundingClientRect().right > 360 || each.getBoundingClientRect().bottom > 700)
            .map((each) => each.outerHTML),
    );
    assert.deepEqual(outside, []);
    await page.uncheck("#peers");
    await run(page, SCENE);
    await shoot(page, "phone-editor");
    await page.uncheck("#edit");
    await page.check("#cut");
    await page.touchscreen.tap(...(await place(page, 0, 0.5, 0.45)));
    await page.waitForFunction(() => document.getElementById("rope").length === 2);
});
