// Where the panels stand, on screens of each size.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drawn, scratch, show, view } from "../browser.js";
import { DESKTOP, boxOf, page, sample } from "./tab.js";

const LONG = "a very long name ".repeat(14).trim();
const PHONE = { width: 360, height: 640 };
const scene = scratch(`${LONG}.toml`, sample("overload").replaceAll("slings", LONG).replaceAll("leg 0", `0 ${LONG}`));
const crowded = view("crowded", scene, "replays/overload.toml", "--ticks", "20");

/** @typedef {{ x: number, y: number, width: number, height: number }} Box */

/** @type {(a: Box, b: Box) => Box} */
function overlap(a, b) {
    const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
    const [right, bottom] = [Math.min(a.x + a.width, b.x + b.width), Math.min(a.y + a.height, b.y + b.height)];
    return { x, y, width: right - x, height: bottom - y };
}

/** @type {(inner: Box, outer: Box) => boolean} */
function isWithin(inner, outer) {
    const { width, height } = overlap(inner, outer);
    return width > inner.width - 1 && height > inner.height - 1;
}

for (const size of [DESKTOP, PHONE, { width: 667, height: 375 }]) {
    test(`at ${size.width} by ${size.height} no panel covers the picture or another, whatever the names`, async (t) => {
        t.after(() => page.setViewportSize(DESKTOP));
        await page.setViewportSize(size);
        await show(page, crowded, `tick=20&select=${encodeURIComponent(LONG)}`);
        for (const parts of [
            ["#picture", "#legend", "#switches", "aside", "footer"],
            ["#title", "#news", "#panels", "#bar", "#notices", "#objects", "#details", "#timeline", "#controls"],
        ]) {
            const boxes = await Promise.all(parts.map(boxOf));
            boxes.forEach((box, index) => {
                assert.ok(isWithin(box, { x: 0, y: 0, ...size }), `${parts[index]} is on the screen`);
                boxes.slice(0, index).forEach((other, earlier) => {
                    const { width, height } = overlap(box, other);
                    assert.ok(width < 1 || height < 1, `${parts[index]} is on ${parts[earlier]}`);
                });
            });
        }
        assert.ok((await boxOf("#picture")).height > size.height / 4);

        assert.ok(isWithin(await boxOf("#values .plotted button"), await boxOf("#details")), "the values are in sight");
        assert.ok((await boxOf("#values tr:has-text('attached, on 0 a very')")).height < 80);
        assert.ok(await page.locator("#details").evaluate((panel) => panel.scrollWidth <= panel.clientWidth));
    });
}

test("hidden panels come back without a keyboard", async () => {
    await show(page, crowded, "tick=0&panels=0");
    assert.ok(await page.isHidden("footer"));
    await page.getByRole("button", { name: "Show the panels" }).click();
    await drawn(page);
    assert.ok(await page.isVisible("footer"));
});
