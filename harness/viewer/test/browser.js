// Runs the command, and opens its pages in headless Chromium.

import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
/** @import { Browser, Page } from "playwright-core" */

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

const folder = mkdtempSync(path.join(tmpdir(), "tautline-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

/**
 * The path of a file that lasts as long as this process.
 * @param {string} name
 * @param {string} [text]
 */
export function scratch(name, text) {
    if (text) writeFileSync(path.join(folder, name), text);
    return path.join(folder, name);
}

/**
 * Runs the command that `TAUTLINE` names, or else the checkout's.
 * @param {string[]} words
 */
function run(words) {
    const { TAUTLINE } = process.env;
    const [program, ...first] = TAUTLINE ? [TAUTLINE] : ["cargo", "run", "--quiet", "--bin", "tautline", "--"];
    return spawnSync(program, [...first, ...words], { cwd: ROOT, encoding: "utf8" });
}

/**
 * The summary of a command that must succeed.
 * @param {string[]} words
 */
export function tautline(...words) {
    const { status, stdout, stderr, error } = run([...words, "--json"]);
    if (status !== 0) throw error ?? new Error(`tautline ${words.join(" ")}: ${stderr}`);
    return JSON.parse(stdout);
}

/**
 * What a command prints for people, whatever its status.
 * @param {string[]} words
 */
export const printed = (...words) => run(words).stdout;

/**
 * Writes a page, and gives its path.
 * @param {string} name
 * @param {string[]} words
 */
export function view(name, ...words) {
    tautline("view", ...words, "--out", scratch(`${name}.html`));
    return scratch(`${name}.html`);
}

/** The browser that `CHROMIUM` names, or else one on the path. */
export function findBrowser() {
    const folders = (process.env.PATH ?? "").split(path.delimiter);
    const names = ["chromium", "chromium-browser", "google-chrome"];
    const onPath = names.flatMap((name) => folders.map((each) => path.join(each, name))).find(existsSync);
    const executablePath = process.env.CHROMIUM ?? onPath;
    if (!executablePath) throw new Error("there is no Chromium on the path; set CHROMIUM to one");
    return executablePath;
}

export function launch() {
    // WebGL in software draws alike on every machine, and needs no GPU.
    return chromium.launch({
        executablePath: findBrowser(),
        args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"],
    });
}

/**
 * A tab, and a list that gathers its errors, its warnings and all that it tries to fetch.
 * @param {Browser} browser
 * @param {number} width
 * @param {number} height
 */
export async function newTab(browser, width, height) {
    const page = await browser.newPage({ viewport: { width, height } });
    /** @type {string[]} */
    const complaints = [];
    page.setDefaultTimeout(90_000);
    page.on("pageerror", (error) => complaints.push(String(error.stack)));
    page.on("console", (message) => {
        // Reading pixels back is slow, as the driver says, but a click and a screenshot both need to.
        if (["error", "warning"].includes(message.type()) && !message.text().includes("GPU stall"))
            complaints.push(message.text());
    });
    page.on("request", (request) => {
        if (!request.isNavigationRequest() && !request.url().startsWith("data:"))
            complaints.push(`fetched ${request.url()}`);
    });
    return { page, complaints };
}

/**
 * Waits until the page has drawn what it was last told, and gives the tick.
 * @param {Page} page
 */
export async function drawn(page) {
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
    return Number(await page.locator("body[data-drawn]").getAttribute("data-drawn"));
}

/**
 * @param {Page} page
 * @param {string} file
 * @param {string} fragment
 */
export async function show(page, file, fragment = "") {
    await page.goto(`${pathToFileURL(file)}#${fragment}`);
    return drawn(page);
}
