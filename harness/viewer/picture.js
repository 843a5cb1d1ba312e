// Makes the picture at the top of the README again: `npm run picture`.

import path from "node:path";
import { ROOT, launch, newTab, show, view } from "./test/browser.js";

const file = view("gantry", "replays/gantry.toml", "--ticks", "1200");
const browser = await launch();
try {
    const { page } = await newTab(browser, 1000, 560);
    await show(page, file, "tick=470&select=slings&camera=32,14,16,2.3,4.5,0");
    await page.screenshot({ path: path.join(ROOT, "docs/viewer.png") });
} finally {
    await browser.close();
}
