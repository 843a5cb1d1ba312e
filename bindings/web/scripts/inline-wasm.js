// Writes the module that the argument names into the package, as text.

import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const text = gzipSync(readFileSync(process.argv[2]), { level: 9 }).toString("base64");
writeFileSync(new URL("../dist/wasm.js", import.meta.url), `export const WASM = "${text}";\n`);
