import { runtime } from "./runtime.js";
import { type Id, KINDS, type Kind, type ReplayInfo } from "./types.js";

export { type Status, TautlineError } from "./error.js";
export { init } from "./runtime.js";
export { idText, type Table, type Tables, type Value } from "./tables.js";
export type { Area, Attachment, Body, Contact, Filter, Hash, Hit, HookGroup, Id, Joint, Kind, Mesh } from "./types.js";
export type { Quat, ReplayInfo, Rope, Shape, Touch, Vec3, WorldEvent } from "./types.js";
export { World } from "./world.js";

/** The sine, with the same bits on every machine, which `Math.sin` does not promise. */
export const sin = (radians: number): number => runtime().raw("tl_sin", radians);
export const cos = (radians: number): number => runtime().raw("tl_cos", radians);
export const sqrt = (value: number): number => runtime().raw("tl_sqrt", value);
export const atan2 = (y: number, x: number): number => runtime().raw("tl_atan2", y, x);

/** Builds with the same revision have the same results, and can share a match. */
export const simulationRevision = (): number => runtime().raw("tl_simulation_revision");

/** The size of the engine's memory, which all worlds share. It is reused, and never shrinks. */
export const memoryBytes = (): number => runtime().buffer.byteLength;

export const kindOf = (id: Id): Kind => KINDS[Number(id >> 56n) - 1];

/** What a replay holds. With `verify` it also simulates every tick and checks its hash, as `tautline verify` does. */
export function readReplay(bytes: Uint8Array, { verify = false } = {}): ReplayInfo {
    const from = runtime().read("tl_read_replay", bytes, bytes.length, Number(verify));
    return { firstTick: Number(from.u64()), lastTick: Number(from.u64()), lastHash: from.hash() };
}
