/** An object. Every peer has the same ids, and a rollback issues them again. */
export type Id = bigint;

/** A hash of 128 bits, as the 32 hexadecimal digits that every other host prints. */
export type Hash = string;

/** Space is right-handed with y up, and units are SI. A three.js `Vector3` fits. */
export interface Vec3 {
    x: number;
    y: number;
    z: number;
}

export interface Quat extends Vec3 {
    w: number;
}

export const KINDS = [
    "body",
    "rope",
    "actor",
    "attachment",
    "joint",
    "anchor",
    "control",
    "area",
    "hook_group",
    "loop_group",
] as const;

/** What an object is. An actor is a rod, a cloth or a soft body. */
export type Kind = (typeof KINDS)[number];

export interface Body {
    position: Vec3;
    rotation: Quat;
    centerOfMass: Vec3;
    velocity: Vec3;
    angularVelocity: Vec3;
    mass: number;
    tag: bigint;
    /** The body that a character stands on. */
    ground: Id | undefined;
    kind: "dynamic" | "kinematic" | "fixed";
    isAsleep: boolean;
    isSensor: boolean;
}

/** Tensions are in newtons, averaged over the last tick. */
export interface Rope {
    restLength: number;
    radius: number;
    startTension: number;
    endTension: number;
    tag: bigint;
    segments: number;
    isAsleep: boolean;
}

export interface Joint {
    angle: number;
    angleRate: number;
    offset: number;
    offsetRate: number;
    force: number;
    torque: number;
    /** What its motor gives. */
    effort: number;
    tag: bigint;
    isBroken: boolean;
}

export interface Attachment {
    force: number;
    tag: bigint;
    isBroken: boolean;
}

/** A box of wind or water. */
export interface Area {
    position: Vec3;
    rotation: Quat;
    halfExtents: Vec3;
    tag: bigint;
    isWater: boolean;
}

export interface HookGroup {
    /** The loop group that it is hooking or has hooked, or else the nearest one in range. */
    target: Id | undefined;
    tag: bigint;
    state: "out_of_range" | "in_range" | "hooking" | "hooked";
    isDetachable: boolean;
}

/** A patch on which two bodies touch. */
export interface Contact {
    bodyA: Id;
    bodyB: Id;
    point: Vec3;
    /** From the first body to the second. */
    normal: Vec3;
    /** Along the normal, in newtons. */
    force: number;
    isSensor: boolean;
}

/** Where and how hard two bodies met. */
export interface Touch {
    point: Vec3;
    /** From the first body to the second. */
    normal: Vec3;
    /** How fast they were closing, in m/s. */
    speed: number;
    partTag: bigint;
    otherPartTag: bigint;
    /** The index of the first body's part or triangle. */
    part: number;
    otherPart: number;
}

/** One thing that happened. Its objects may be gone. */
export interface WorldEvent {
    /** Its name in a trace, such as `attachment_broke`. Later releases may add more. */
    kind: string;
    /** Equal for an event and its repeat after a rollback, and different for any other event. */
    key: Hash;
    object: Id;
    other: Id | undefined;
    tag: bigint;
    otherTag: bigint;
    /** Zero unless the kind is `touched`. */
    touch: Touch;
    /** For an event of one hook, which of its group's that is. */
    index: number;
    name: string;
    otherName: string;
}

/** What a query can find. By default that is every body that is no sensor, and nothing else. */
export interface Filter {
    /** A body, a rope or an actor to pass over. */
    skip?: Id;
    /** It must be in one of these categories. */
    mask?: number;
    bodies?: boolean;
    ropes?: boolean;
    /** Rods, cloth and soft bodies. */
    actors?: boolean;
    sensors?: boolean;
}

/** What a query asks with. Capsules and cylinders lie along their own y. */
export type Shape = { position: Vec3; rotation?: Quat } & (
    | { type: "sphere"; radius: number }
    | { type: "box"; halfExtents: Vec3 }
    | { type: "capsule" | "cylinder"; radius: number; halfHeight: number }
);

/** A place on a body, a rope or an actor. */
export interface Hit {
    id: Id;
    tag: bigint;
    /** How far a ray or a cast went. For other queries the gap, which is negative for an overlap. */
    distance: number;
    /** On a rope, the metres from its start, as `cut` takes them. */
    along: number;
    point: Vec3;
    normal: Vec3;
    /** On an actor, the nearest particle, as `applyParticleImpulse` takes it. */
    particle: number;
}

export interface Mesh {
    /** Eight numbers for each: its position, its normal and its texture coordinates. */
    vertices: Float32Array;
    /** Three for each triangle, anticlockwise from outside. */
    indices: Uint32Array;
}

export interface ReplayInfo {
    firstTick: number;
    lastTick: number;
    /** The hash that was recorded for the last tick. */
    lastHash: Hash;
}
