// The tab that the tests of the page share, and what they do in it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, afterEach } from "node:test";
import { ROOT, drawn, launch, newTab, scratch, tautline, view } from "../browser.js";

export const browser = await launch();
export const DESKTOP = { width: 900, height: 560 };
const tab = await newTab(browser, DESKTOP.width, DESKTOP.height);
export const { page } = tab;
after(() => browser.close());
afterEach(() => assert.deepEqual(tab.complaints.splice(0), []));

/** @param {string} name */
export const sample = (name) => readFileSync(path.join(ROOT, `replays/${name}.toml`), "utf8");

export const SWING = sample("swing");
tautline("run", "replays/swing.toml", "--ticks", "240", "--record", scratch("swing.replay"));
export const swing = view("swing", scratch("swing.replay"));

/** @param {string} selector */
export async function boxOf(selector) {
    const box = await page.locator(selector).boundingBox();
    assert.ok(box, `${selector} is not shown`);
    return box;
}

async function middle() {
    const { width, height } = await boxOf("#picture");
    return { x: width / 2, y: height / 2 };
}

/**
 * @param {number} right In pixels from the middle of the picture.
 * @param {number} up
 */
export async function click(right, up) {
    const { x, y } = await middle();
    await page.mouse.click(x + right, y - up);
    return drawn(page);
}

/** The middle of the picture, where no text stands. */
export async function picture() {
    const { x, y } = await middle();
    return (await page.screenshot({ clip: { x: x - 90, y: y - 110, width: 180, height: 260 } })).toString("base64");
}

/** The same, as the red, green and blue of each pixel. */
export async function colors() {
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
export const value = (label) =>
    page
        .locator("#values tr", { has: page.getByText(label, { exact: true }) })
        .locator("td div")
        .allTextContents();

/** @param {string} key */
export async function press(key) {
    await page.keyboard.press(key);
    return drawn(page);
}
