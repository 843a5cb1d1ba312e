import type { Cursor } from "./cursor.js";
import { TautlineError } from "./error.js";
import { type Argument, runtime } from "./runtime.js";
import * as structs from "./structs.js";
import { SIZES } from "./structs.js";
import { type Tables, toToml } from "./tables.js";
import type { Area, Attachment, Body, Contact, Filter, Hash, Hit, HookGroup, Id, Joint } from "./types.js";
import { KINDS, type Kind, type Mesh, type Quat, type Rope, type Shape, type Vec3, type WorldEvent } from "./types.js";

/** Frees the worlds that were dropped without `dispose`. */
const forgotten = new FinalizationRegistry<() => void>((destroy) => destroy());

/** WebAssembly would quietly make 0 of most values that are not such a number. */
function whole(value: number, name: string): number {
    if (value >>> 0 === value) return value;
    throw new TautlineError("invalid", `\`${name}\` is ${value}, but must be a whole number from 0`);
}

/** The same for an id, of which `find` gives none for a wrong name. */
function checked(id: Id): Id {
    if (typeof id === "bigint") return id;
    throw new TautlineError("invalid", `${id} is not an id`);
}

/** The start of the caller's array, or else a new one. */
function room(out: Float64Array | undefined, length: number): Float64Array {
    if (!out || out.length >= length) return out?.subarray(0, length) ?? new Float64Array(length);
    throw new TautlineError("short_buffer", `the array holds ${out.length} numbers, and needs ${length}`);
}

/** A world with its scene, its slots and its recording. A call that fails throws a `TautlineError`. */
export class World {
    readonly #engine = runtime();
    #pointer = this.#engine.raw("tl_world_create");

    /** An empty world, or the start of a scene. `files` holds the models that its texts may name. */
    constructor(scene?: Tables, files: Record<string, Uint8Array> = {}) {
        forgotten.register(this, destroyer(this.#engine, this.#pointer), this);
        try {
            for (const [name, bytes] of Object.entries(files)) this.addFile(name, bytes);
            if (scene !== undefined) this.openScene(scene);
        } catch (error) {
            this.dispose();
            throw error;
        }
    }

    /** Frees it now. The garbage collector would do so too, but cannot see how much it holds. */
    dispose(): void {
        forgotten.unregister(this);
        destroyer(this.#engine, this.#pointer)();
        this.#pointer = 0;
    }

    /** Copies in a model file that later texts may name, such as `models/rock.obj`. */
    addFile(name: string, bytes: Uint8Array): void {
        this.#call("tl_add_file", String(name), bytes, bytes.length);
    }

    /** Replaces the world with a scene's start, and empties the slots. Each step then applies its schedule. */
    openScene(scene: Tables): void {
        this.#call("tl_open_scene", toToml(scene));
    }

    /** Applies a scene's tables now, all or none: `world`, any object, and any `command` without its `tick`. */
    apply(tables: Tables): void {
        this.#call("tl_apply", toToml(tables));
    }

    /** Applies what the scene has for this tick, and advances by one tick. */
    step(): void {
        this.#call("tl_step");
    }

    /** How many steps have been taken. */
    get tick(): number {
        return Number(this.#read("tl_tick").u64());
    }

    /** How many ticks make a second. */
    get tickRate(): number {
        return this.#read("tl_tick_rate").u32();
    }

    /** The hash of all state. Worlds with equal hashes have the same future. */
    hash(): Hash {
        return this.#read("tl_hash").hash();
    }

    /** Copies all state into a slot, from 0 to 4,095, and reuses its memory. */
    save(slot: number): void {
        this.#call("tl_save", whole(slot, "slot"));
    }

    /** Replaces all state with a slot's. A recording goes back with it. */
    load(slot: number): void {
        this.#call("tl_load", whole(slot, "slot"));
    }

    /** All state as portable bytes. Lean ones leave out hulls and meshes, for a world with the same scene. */
    saveBytes({ lean = false } = {}): Uint8Array<ArrayBuffer> {
        return this.#bytes("tl_save_bytes", Number(lean));
    }

    /** Replaces all state with what either form of bytes holds. The scene's schedule stays. */
    loadBytes(bytes: Uint8Array): void {
        this.#call("tl_load_bytes", bytes, bytes.length);
    }

    /** Records from the present state. Ticks that a load undoes are left out. */
    startRecording(): void {
        this.#call("tl_record_start");
    }

    /** A whole replay, up to a tick or else the present. The recording goes on. */
    recordedBytes(lastTick?: number): Uint8Array<ArrayBuffer> {
        return this.#bytes("tl_record_bytes", BigInt(whole(lastTick ?? this.tick, "lastTick")));
    }

    stopRecording(): void {
        this.#call("tl_record_stop");
    }

    /** Sets the velocity of a body's centre of mass, in m/s. */
    setVelocity(body: Id, velocity: Vec3): void {
        this.#call("tl_set_velocity", checked(body), this.#vector(velocity));
    }

    /** In rad/s, about world axes. */
    setAngularVelocity(body: Id, velocity: Vec3): void {
        this.#call("tl_set_angular_velocity", checked(body), this.#vector(velocity));
    }

    /** Strikes a body, in N·s, at a point of the world or else at its centre of mass. */
    applyImpulse(body: Id, impulse: Vec3, point?: Vec3): void {
        this.#call("tl_apply_impulse", checked(body), this.#vector(impulse), point ? this.#vector(point) : 0);
    }

    /** Pushes a body during the next step, in newtons, at a point of the world or else at its centre of mass. */
    applyForce(body: Id, force: Vec3, point?: Vec3): void {
        this.#call("tl_apply_force", checked(body), this.#vector(force), point ? this.#vector(point) : 0);
    }

    /** Twists a body during the next step, in N·m. */
    applyTorque(body: Id, torque: Vec3): void {
        this.#call("tl_apply_torque", checked(body), this.#vector(torque));
    }

    /** Strikes a particle of a rope or an actor, in N·s. */
    applyParticleImpulse(id: Id, particle: number, impulse: Vec3): void {
        this.#call("tl_apply_particle_impulse", checked(id), whole(particle, "particle"), this.#vector(impulse));
    }

    /** Moves a kinematic body to a pose during the next step, and draws along what it holds. */
    moveTo(body: Id, position: Vec3, rotation: Quat): void {
        this.#call(
            "tl_move_to",
            checked(body),
            this.#vector(position),
            this.#engine.cell((to) => to.putQuat(rotation)),
        );
    }

    /** Has a character make for a velocity over its ground, in m/s, until it is told another. */
    walk(character: Id, velocity: Vec3): void {
        this.#call("tl_walk", checked(character), this.#vector(velocity));
    }

    /** Has a character leave its ground at a speed, in m/s. One that has no ground does nothing. */
    jump(character: Id, speed: number): void {
        this.#call("tl_jump", checked(character), Number(speed));
    }

    /** Sets the speed of the winch at one end of a rope, in m/s. Below zero reels in. */
    winch(rope: Id, speed: number, end: "start" | "end" = "start"): void {
        if (end !== "start" && end !== "end") throw new TautlineError("invalid", `a rope has no end called ${end}`);
        this.#call("tl_winch", checked(rope), Number(end === "end"), Number(speed));
    }

    /** On, a hook group hooks as soon as it is in range. Off, it lets go as soon as it can. */
    hook(group: Id, on: boolean): void {
        this.#call("tl_hook", checked(group), Number(Boolean(on)));
    }

    /** Cuts a rope so many metres from its start, and gives the piece beyond. */
    cut(rope: Id, along: number, newName = ""): Id {
        return this.#read("tl_cut", checked(rope), Number(along), String(newName)).u64();
    }

    /** The first thing along a ray. */
    castRay(origin: Vec3, direction: Vec3, maxDistance = Infinity, filter: Filter = {}): Hit | undefined {
        return this.#hit(
            "tl_cast_ray",
            this.#vector(origin),
            this.#vector(direction),
            Number(maxDistance),
            this.#filter(filter),
        );
    }

    /** The first thing that a shape touches as it moves along a line without turning. */
    castShape(shape: Shape, direction: Vec3, maxDistance = Infinity, filter: Filter = {}): Hit | undefined {
        return this.#hit(
            "tl_cast_shape",
            this.#shape(shape),
            this.#vector(direction),
            Number(maxDistance),
            this.#filter(filter),
        );
    }

    /** The thing whose surface is nearest to a point, or else the one that the point is deepest in. */
    nearest(point: Vec3, maxDistance = Infinity, filter: Filter = {}): Hit | undefined {
        return this.#hit("tl_nearest", this.#vector(point), Number(maxDistance), this.#filter(filter));
    }

    /** All that a shape overlaps or touches, deepest first. */
    overlap(shape: Shape, filter: Filter = {}): Hit[] {
        return this.#items(SIZES.hit, structs.hit, "tl_overlap", this.#shape(shape), this.#filter(filter));
    }

    /** The object that has a name. It may search them all, so keep the id. */
    find(name: string): Id | undefined {
        return this.#read("tl_find", String(name)).u64() || undefined;
    }

    name(id: Id): string {
        return this.#text("tl_name", checked(id));
    }

    /** All objects of a kind, in an order that is the same on every peer. */
    list(kind: Kind): Id[] {
        if (!KINDS.includes(kind)) throw new TautlineError("invalid", `there is no kind of object called ${kind}`);
        return this.#items(SIZES.id, (from) => from.u64(), "tl_list", KINDS.indexOf(kind) + 1);
    }

    /** Seven numbers for each body, in the order of `list("body")`: its position, and its rotation as x, y, z, w. */
    poses(out?: Float64Array): Float64Array {
        const [count] = this.#engine.fill([SIZES.pose], "tl_poses", this.#handle);
        const [from, to] = [this.#doubles(8 * count), room(out, 7 * count)];
        for (let at = 0; at < to.length; at++) to[at] = from[at + Math.floor(at / 7) + 1];
        return to;
    }

    /** Three numbers for each point of a rope's centre line, whose count changes, or each particle of an actor. */
    points(id: Id, out?: Float64Array): Float64Array {
        const [count] = this.#engine.fill([SIZES.vec3], "tl_points", this.#handle, checked(id));
        const to = room(out, 3 * count);
        to.set(this.#doubles(3 * count));
        return to;
    }

    /** A body's shape in its own space, or a rope or an actor where it is in the world. */
    mesh(id: Id): Mesh {
        const [vertices, indices] = this.#engine.fill([SIZES.vertex, 4], "tl_mesh", this.#handle, checked(id));
        const { buffer, blocks } = this.#engine;
        return {
            vertices: new Float32Array(buffer, blocks[0].at, 8 * vertices).slice(),
            indices: new Uint32Array(buffer, blocks[1].at, indices).slice(),
        };
    }

    /** A number that is equal for equal shapes, and 0 for a body with none. Keep meshes by it. */
    shapeKey(body: Id): bigint {
        return this.#read("tl_shape_key", checked(body)).u64();
    }

    body(id: Id): Body {
        return structs.body(this.#read("tl_body", checked(id)));
    }

    rope(id: Id): Rope {
        return structs.rope(this.#read("tl_rope", checked(id)));
    }

    joint(id: Id): Joint {
        return structs.joint(this.#read("tl_joint", checked(id)));
    }

    attachment(id: Id): Attachment {
        return structs.attachment(this.#read("tl_attachment", checked(id)));
    }

    area(id: Id): Area {
        return structs.area(this.#read("tl_area", checked(id)));
    }

    hookGroup(id: Id): HookGroup {
        return structs.hookGroup(this.#read("tl_hook_group", checked(id)));
    }

    /** The patches on which bodies touch or overlap sensors, as the last step left them. */
    contacts(): Contact[] {
        return this.#items(SIZES.contact, structs.contact, "tl_contacts");
    }

    /** What happened in the last step and the commands before it, in an order that is the same on every peer. */
    events(): WorldEvent[] {
        return this.#items(SIZES.event, structs.event, "tl_events").map((event, index) => ({
            ...event,
            name: this.#text("tl_event_name", index, 0),
            otherName: this.#text("tl_event_name", index, 1),
        }));
    }

    get #handle(): number {
        if (this.#pointer === 0) throw new TautlineError("null", "the world has been disposed of");
        return this.#pointer;
    }

    #call(name: string, ...values: Argument[]): void {
        this.#engine.call(name, this.#handle, ...values);
    }

    #read(name: string, ...values: Argument[]): Cursor {
        return this.#engine.read(name, this.#handle, ...values);
    }

    #hit(name: string, ...values: Argument[]): Hit | undefined {
        const hit = structs.hit(this.#read(name, ...values));
        return hit.id ? hit : undefined;
    }

    #items<T>(size: number, read: (from: Cursor) => T, name: string, ...values: number[]): T[] {
        const [length] = this.#engine.fill([size], name, this.#handle, ...values);
        return Array.from({ length }, (_, at) => read(this.#engine.cursor(this.#engine.blocks[0].at + at * size)));
    }

    #text(name: string, ...values: (number | bigint)[]): string {
        const [size] = this.#engine.fill([1], name, this.#handle, ...values);
        return this.#engine.cursor(this.#engine.blocks[0].at).text(size);
    }

    #bytes(name: string, value: number | bigint): Uint8Array<ArrayBuffer> {
        const [size] = this.#engine.fill([1], name, this.#handle, value);
        return new Uint8Array(this.#engine.buffer, this.#engine.blocks[0].at, size).slice();
    }

    #doubles(length: number): Float64Array {
        return new Float64Array(this.#engine.buffer, this.#engine.blocks[0].at, length);
    }

    #vector(vector: Vec3): number {
        return this.#engine.cell((to) => to.putVec3(vector));
    }

    #shape(shape: Shape): number {
        return this.#engine.cell((to) => structs.putShape(to, shape));
    }

    #filter(filter: Filter): number {
        return this.#engine.cell((to) => structs.putFilter(to, filter));
    }
}

/** Made out here, so that it holds no reference to its world. */
function destroyer(engine: ReturnType<typeof runtime>, pointer: number): () => void {
    return () => void (engine.fault || engine.raw("tl_world_destroy", pointer));
}
