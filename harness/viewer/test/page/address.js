// The address, which brings a view back.

import assert from "node:assert/strict";
import { test } from "node:test";
import { drawn, show } from "../browser.js";
import { page, picture, press, swing } from "./tab.js";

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

test("an address that is taken during play has its tick", async () => {
    await show(page, swing, "tick=150&play=1&speed=0.25");
    await page.waitForURL(/#tick=1(5[1-9]|[6-9]\d)&play=1&camera/);
    await page.reload();
    assert.ok((await drawn(page)) > 150);
    assert.equal(await page.getAttribute("#play", "aria-label"), "Pause");
});

test("the warning about an address goes when the address does", async () => {
    const moves = [() => press("ArrowRight"), () => page.click("#dismiss"), () => show(page, swing, "tick=6")];
    for (const [index, move] of moves.entries()) {
        await show(page, swing, `tick=5&colour=${index}`);
        assert.ok(await page.isVisible("#refused"));
        await move();
        assert.ok(await page.isHidden("#bad-address"));
        await page.waitForURL((url) => !url.hash.includes("colour"));
    }
});
