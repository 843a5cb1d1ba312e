// Names that are hostile, taken or missing.

import assert from "node:assert/strict";
import { test } from "node:test";
import { scratch, show, view } from "../browser.js";
import { SWING, page, press, value } from "./tab.js";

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

const names = view("names", "harness/viewer/test/names.toml", "--ticks", "10");

test("no name hides another object", async () => {
    for (const [name, id, label] of [
        ["world", "body#0.0", "tick rate"],
        ["contacts", "body#1.0", "count"],
    ]) {
        await show(page, names, `tick=0&select=${name}`);
        assert.equal((await value(label)).length, 2, `${name} has a row for ${label}`);
        await page.selectOption("#objects", `${name} (${id})`);
        await page.waitForURL((url) => url.hash.endsWith(`select=${encodeURIComponent(id)}`));
        await show(page, names, `tick=1&select=${encodeURIComponent(id)}`);
        assert.deepEqual([await page.textContent("#name"), (await value("mass"))[0]], [name, "100 kg"]);
    }
});

test("every event of a tick has its own line, with an id where there is no name", async () => {
    await show(page, names, "tick=0");
    await press("]");
    const lines = await page.locator("#news div").allTextContents();
    assert.deepEqual(
        lines.map((line) => line.replace(/^\d+/, "")).sort(),
        [0, 1, 2, 3, 4].map((slot) => `joint broke: joint#${slot}.0`),
    );
});
