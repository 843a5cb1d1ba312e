// Writes playground.html: one file with the engine, three.js and the samples.

import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { models, scenes } from "./samples.js";

/** @param {string} file */
const here = (file) => fileURLToPath(new URL(`../${file}`, import.meta.url));

/** esbuild escapes what would end the page's script or style. @param {string} file */
function bundle(file) {
    const define = { SAMPLES: JSON.stringify({ scenes, models }) };
    return buildSync({ entryPoints: [here(file)], bundle: true, minify: true, format: "esm", write: false, define })
        .outputFiles[0].text;
}

const page = readFileSync(here("playground/page.html"), "utf8")
    .replace("/* STYLE */", () => bundle("playground/page.css"))
    .replace("/* SCRIPT */", () => bundle("playground/main.ts"));
writeFileSync(here("playground.html"), page);
