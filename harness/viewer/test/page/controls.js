// The buttons and the keys.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drawn, show, tautline } from "../browser.js";
import { page, picture, press, swing } from "./tab.js";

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

test("Space presses a button that the keyboard is on, and plays after a click", async () => {
    await show(page, swing, "tick=10");
    await page.focus("#step");
    assert.equal(await press("Space"), 11);
    assert.equal(await page.getAttribute("#play", "aria-label"), "Play");
    await page.click("#step");
    await press("Space");
    assert.equal(await page.getAttribute("#play", "aria-label"), "Pause");
});

test("a list and the tick keep only the keys that they need", async () => {
    await show(page, swing, "tick=20");
    await page.focus("#objects");
    await press("ArrowDown");
    assert.equal(await press("ArrowRight"), 21);
    assert.equal(await press("End"), 240);
    await press("l");
    assert.equal(await page.getByRole("button", { name: "Links" }).getAttribute("aria-pressed"), "false");
    assert.equal(await page.textContent("#name"), "load");

    await page.focus("#speed");
    assert.equal(await press("Home"), 0);
    assert.equal(await page.inputValue("#speed"), "1");
    await page.focus("#tick");
    assert.equal(await press("End"), 0);
    await press("Escape");
    assert.equal(await press("End"), 240);
});

test("keys orbit, pan and zoom", async () => {
    await show(page, swing, "tick=30&camera=0,0,24,0,0,0");
    for (const key of "Shift+E Shift+W e e q w w s i i o".split(" ")) await page.keyboard.press(key);
    await page.waitForURL(/camera=7\.5,7\.5,20,/);
    const [x, y, z] = new URL(page.url()).hash.split(",").slice(3).map(Number);
    assert.ok(x > 0.5 && y === x && z === 0, page.url());
});
