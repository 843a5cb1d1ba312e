// The sample scenes, from the folder that TAUTLINE_REPLAYS names or else from replays/.

import { readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const folder = process.env.TAUTLINE_REPLAYS ?? fileURLToPath(new URL("../../../replays", import.meta.url));

const all = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();

/** Each scene's text, by name. */
export const scenes = Object.fromEntries(
    all
        .filter((file) => file.endsWith(".toml"))
        .map((file) => [file.slice(0, -".toml".length), readFileSync(path.join(folder, file), "utf8")]),
);

/** Each file that a scene may name, in base64. */
export const models = Object.fromEntries(
    all
        .filter((file) => file.startsWith("models") && statSync(path.join(folder, file)).isFile())
        .map((file) => [file, readFileSync(path.join(folder, file), "base64")]),
);
