// The structs of tautline.h, field by field.

import type { Cursor } from "./cursor.js";
import { TautlineError } from "./error.js";
import type {
    Area,
    Attachment,
    Body,
    Contact,
    Filter,
    Hit,
    HookGroup,
    Joint,
    Rope,
    Shape,
    WorldEvent,
} from "./types.js";

export const SIZES = { id: 8, vec3: 24, vertex: 32, pose: 64, contact: 80, hit: 88, event: 168 };

export const body = (from: Cursor): Body => ({
    position: from.vec3(),
    rotation: from.quat(),
    centerOfMass: from.vec3(),
    velocity: from.vec3(),
    angularVelocity: from.vec3(),
    mass: from.f64(),
    tag: from.u64(),
    ground: from.u64() || undefined,
    kind: (["dynamic", "kinematic", "fixed"] as const)[from.u32()],
    isAsleep: from.bool(),
    isSensor: from.bool(),
});

export const rope = (from: Cursor): Rope => ({
    restLength: from.f64(),
    radius: from.f64(),
    startTension: from.f64(),
    endTension: from.f64(),
    tag: from.u64(),
    segments: from.u32(),
    isAsleep: from.bool(),
});

export const joint = (from: Cursor): Joint => ({
    angle: from.f64(),
    angleRate: from.f64(),
    offset: from.f64(),
    offsetRate: from.f64(),
    force: from.f64(),
    torque: from.f64(),
    effort: from.f64(),
    tag: from.u64(),
    isBroken: from.bool(),
});

export const attachment = (from: Cursor): Attachment => ({ force: from.f64(), tag: from.u64(), isBroken: from.bool() });

export const area = (from: Cursor): Area => ({
    position: from.vec3(),
    rotation: from.quat(),
    halfExtents: from.vec3(),
    tag: from.u64(),
    isWater: from.bool(),
});

export const hookGroup = (from: Cursor): HookGroup => ({
    target: from.u64() || undefined,
    tag: from.u64(),
    state: (["out_of_range", "in_range", "hooking", "hooked"] as const)[from.u32()],
    isDetachable: from.bool(),
});

export const contact = (from: Cursor): Contact => ({
    bodyA: from.u64(),
    bodyB: from.u64(),
    point: from.vec3(),
    normal: from.vec3(),
    force: from.f64(),
    isSensor: from.bool(),
});

export const hit = (from: Cursor): Hit => ({
    id: from.u64(),
    tag: from.u64(),
    distance: from.f64(),
    along: from.f64(),
    point: from.vec3(),
    normal: from.vec3(),
    particle: from.u32(),
});

export const event = (from: Cursor): Omit<WorldEvent, "name" | "otherName"> => ({
    kind: from.text(32),
    key: from.hash(),
    object: from.u64(),
    other: from.u64() || undefined,
    tag: from.u64(),
    otherTag: from.u64(),
    touch: {
        point: from.vec3(),
        normal: from.vec3(),
        speed: from.f64(),
        partTag: from.u64(),
        otherPartTag: from.u64(),
        part: from.u32(),
        otherPart: from.u32(),
    },
    index: from.u32(),
});

export function putFilter(to: Cursor, filter: Filter) {
    const { skip = 0n, mask = -1, bodies = true, ropes = false, actors = false, sensors = false } = filter;
    to.putU64(skip).putU32(mask).putBool(bodies).putBool(ropes).putBool(actors).putBool(sensors);
}

export function putShape(to: Cursor, shape: Shape) {
    const kind = ["sphere", "box", "capsule", "cylinder"].indexOf(shape.type);
    if (kind < 0) throw new TautlineError("invalid", `a query has no shape of the type ${shape.type}`);
    const size =
        shape.type === "box"
            ? shape.halfExtents
            : { x: shape.radius, y: shape.type === "sphere" ? 0 : shape.halfHeight, z: 0 };
    to.putVec3(shape.position)
        .putQuat(shape.rotation ?? { x: 0, y: 0, z: 0, w: 1 })
        .putVec3(size)
        .putU32(kind);
}
