import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";
import { folder, scenes } from "../scripts/samples.js";

/** Takes a function that runs one sample as `runSample` does. */
export async function checkSamples(run) {
    assert(Object.keys(scenes).length > 0);
    for (const [name, scene] of Object.entries(scenes)) {
        const { hash, lastHash, isGolden } = await run(
            scene,
            readFileSync(path.join(folder, `${name}.replay`), "base64"),
        );
        assert.equal(hash, lastHash, `${name} misses its golden hash`);
        assert(isGolden, `${name} records other bytes than its golden replay`);
    }
}

/** The browser that `CHROMIUM` names, or else one on the path. */
export function launch() {
    const onPath = (process.env.PATH ?? "").split(path.delimiter).map((each) => path.join(each, "chromium"));
    const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"];
    return chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath.find(existsSync), args });
}

/** A tab, and a list that gathers its errors. */
export async function newTab(browser, options = {}) {
    const [page, errors] = [await browser.newPage(options), []];
    page.setDefaultTimeout(120_000);
    page.on("pageerror", (error) => errors.push(error.stack));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    return { page, errors };
}
