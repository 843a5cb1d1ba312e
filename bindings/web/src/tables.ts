// A scene's tables as plain objects, so that no game has to quote a name or format a number.

import { TautlineError } from "./error.js";
import { KINDS, type Vec3 } from "./types.js";

/** A vector or a quaternion may be a list or an object. A key whose value is `undefined` is left out. */
export type Value = string | number | bigint | boolean | Vec3 | readonly Value[] | Table;

export interface Table {
    readonly [key: string]: Value | undefined;
}

/** TOML text, or the same as an object: `{ body: [{ name: "crate", mass: 40 }] }`. */
export type Tables = string | Table;

/** How a table refers to an object that has no name, such as `body#3.0`. */
export function idText(id: bigint): string {
    return `${KINDS[Number(id >> 56n) - 1]}#${(id >> 32n) & 0xffffffn}.${id & 0xffffffffn}`;
}

export function toToml(tables: Tables): string {
    return typeof tables === "string" ? tables : pairs(tables).join("\n");
}

function pairs(table: Table): string[] {
    const given = Object.entries(table).filter(([, value]) => value !== undefined);
    return given.map(([key, value]) => `${/^[\w-]+$/.test(key) ? key : write(key)} = ${write(value)}`);
}

function write(value: Value | undefined): string {
    if (typeof value === "string") return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
    // The reader refuses these by their key, which says more than an error here could.
    if (typeof value === "number" && !Number.isFinite(value)) return Number.isNaN(value) ? "nan" : "inf";
    if (["number", "bigint", "boolean"].includes(typeof value)) return String(value);
    if (typeof value !== "object" || value === null)
        throw new TautlineError("bad_text", `a table cannot hold ${String(value)}`);
    if (Symbol.iterator in value) return `[${Array.from(value as Iterable<Value>, write).join(", ")}]`;
    const { x, y, z, w } = value as Table;
    if ([x, y, z].every((part) => typeof part === "number"))
        return write((w === undefined ? [x, y, z] : [x, y, z, w]) as number[]);
    return `{ ${pairs(value as Table).join(", ")} }`;
}
