// The package in Chromium, as plain modules with no bundler.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { models } from "../scripts/samples.js";
import { checkSamples, launch, newTab } from "./shared.js";

const browser = await launch();
after(() => browser.close());

/** Opens the manual's page, which `check` has put beside node_modules. The test answers every request itself. */
async function openManual() {
    const tab = await newTab(browser, { viewport: { width: 400, height: 300 } });
    await tab.page.route("**", (route) => {
        const path = fileURLToPath(new URL(`..${new URL(route.request().url()).pathname}`, import.meta.url));
        return route.fulfill({
            body: readFileSync(path),
            contentType: path.endsWith(".js") ? "text/javascript" : "text/html",
        });
    });
    await tab.page.goto("http://localhost/manual.html");
    return tab;
}

test("the manual's page draws its world, and the samples reach their golden hashes through rollbacks", async () => {
    const { page, errors } = await openManual();
    const countLitPixels = () =>
        new Promise((done) =>
            requestAnimationFrame(() => {
                const context = new OffscreenCanvas(400, 300).getContext("2d");
                context.drawImage(document.querySelector("canvas"), 0, 0);
                done(
                    context.getImageData(0, 0, 400, 300).data.filter((value, at) => at % 4 === 0 && value > 80).length,
                );
            }),
        );
    await page.waitForFunction(() => document.title.startsWith("tick"));
    assert((await page.evaluate(countLitPixels)) > 100);
    await page.evaluate(() => void (window.requestAnimationFrame = () => 0));

    const run = async (given) => (await import("/test/rollbacks.js")).runSample(await import("tautline"), ...given);
    await checkSamples((scene, golden) => page.evaluate(run, [scene, models, golden]));
    assert.deepEqual(errors, []);
});
