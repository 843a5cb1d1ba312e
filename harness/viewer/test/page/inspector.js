// The values of what is selected.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drawn, scratch, show, view } from "../browser.js";
import { click, page, press, sample, swing, value } from "./tab.js";

test("a click selects, and shows values and a plot", async () => {
    // The load is in the middle of the picture, and the rope runs up and to the left of it.
    await show(page, swing, "tick=0&camera=0,0,12,8,-6,0");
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

test("a force that takes the tick before is not given as zero without one", async () => {
    await show(page, swing, "tick=0&select=load");
    assert.equal((await value("force"))[0], "not known");
});

test("a hook group tells which hook broke, and why", async () => {
    // The first breaks by itself at tick 41, and the rest are broken together.
    const breaks = [1, 2, 3].map(
        (hook) => `\n[[command]]\ntick = 44\ndo = "break_hook"\ngroup = "slings"\npoint = ${hook}\n`,
    );
    const file = view("overload", scratch("overload.toml", sample("overload") + breaks.join("")), "--ticks", "50");
    await show(page, file, "tick=45");
    assert.deepEqual(
        await page.locator("#news div", { hasText: "45hook broke" }).allTextContents(),
        [1, 2, 3].map((hook) => `45hook broke: hook ${hook} of slings, on leg ${hook}`),
    );

    await show(page, file, "tick=40&select=slings");
    assert.match((await value("hook 0"))[0], /^[\d.]+ kN, attached, on leg 0$/);
    assert.equal((await value("hook 0 overloaded"))[0], "39 ticks");
    assert.equal((await value("each breaks after"))[0], "40 ticks");
    assert.equal((await value("limit of each hook"))[0], "28 kN");
    assert.ok((await value("hook 0"))[0].startsWith((await value("greatest force"))[0]));
    const captions = () => page.locator("#captions span").allTextContents();
    assert.deepEqual(await captions(), ["greatest force over time", "limit of each hook"]);
    await page.getByRole("button", { name: "total force" }).click();
    await press("ArrowRight");
    assert.deepEqual(await captions(), ["total force over time", ""]);
    assert.match((await value("hook 0"))[0], /, broken, on leg 0$/);
    assert.equal((await value("state"))[0], "active, 1 of 4 broken");
});
