// The engine's instance, and the calling of its C functions.

import { Cursor } from "./cursor.js";
import { STATUSES, type Status, TautlineError } from "./error.js";
import { WASM } from "./wasm.js";

/** Bytes are copied in for the call, and a string as a C text. A struct is passed as its address. */
export type Argument = number | bigint | string | Uint8Array;

type Functions = Record<string, (...values: (number | bigint)[]) => number>;

/** Room for any struct. */
const CELL = 256;
const CELLS = 8;
const SHORT_BUFFER = STATUSES.indexOf("short_buffer");
const encoder = new TextEncoder();

/** Memory that the engine writes lists into. */
export interface Block {
    at: number;
    size: number;
}

export class Runtime {
    readonly blocks: [Block, Block] = [
        { at: 0, size: 0 },
        { at: 0, size: 0 },
    ];
    /** Why it cannot be used any more. */
    fault: TautlineError | undefined;
    private readonly functions: Functions;
    private readonly memory: WebAssembly.Memory;
    private readonly cells: number;
    private nextCell = 0;
    private data: DataView;

    constructor({ exports }: WebAssembly.Instance) {
        this.functions = exports as Functions;
        this.memory = exports.memory as WebAssembly.Memory;
        this.functions.tl_wasm_start();
        this.cells = this.allocate(CELL * CELLS);
        this.data = new DataView(this.memory.buffer);
    }

    /** No view of it may outlast a call, since memory that grows detaches them. */
    get buffer(): ArrayBuffer {
        return this.memory.buffer;
    }

    cursor(at: number): Cursor {
        if (this.data.buffer.byteLength === 0) this.data = new DataView(this.buffer);
        return new Cursor(this.data, at);
    }

    /** The address of room for one struct of the next call. */
    cell(write?: (cursor: Cursor) => unknown): number {
        const at = this.cells + CELL * (this.nextCell = (this.nextCell + 1) % CELLS);
        write?.(this.cursor(at));
        return at;
    }

    /** Calls a function with plain numbers. */
    raw(name: string, ...values: (number | bigint)[]): number {
        if (this.fault) throw this.fault;
        try {
            return this.functions[name](...values);
        } catch (error) {
            // A wrong type is refused before the call. All else has stopped it halfway.
            if (error instanceof TypeError) throw error;
            const cause = [String(error), this.message()].join("; the last error was: ");
            throw (this.fault = new TautlineError("panic", `a fault in tautline has ended every world: ${cause}`));
        }
    }

    /** Calls a function that gives a status, and throws unless that is good. */
    call(name: string, ...values: Argument[]): void {
        const copies: Block[] = [];
        const plain = (value: Argument) => {
            if (typeof value === "number" || typeof value === "bigint") return value;
            const bytes = typeof value === "string" ? textBytes(value) : value;
            if (!(bytes instanceof Uint8Array))
                throw new TautlineError("invalid", `${name} cannot take ${String(value)}`);
            const at = this.allocate(bytes.length);
            copies.push({ at, size: bytes.length });
            new Uint8Array(this.buffer).set(bytes, at);
            return at;
        };
        try {
            this.check(this.raw(name, ...values.map(plain)));
        } finally {
            for (const { at, size } of copies) this.raw("tl_wasm_free", at, size);
        }
    }

    /** The same for one whose last argument is where it writes its result. */
    read(name: string, ...values: Argument[]): Cursor {
        const result = this.cell();
        this.call(name, ...values, result);
        return this.cursor(result);
    }

    /** The same for one that fills a buffer for each size of item. The items are then in `blocks`. Gives their counts. */
    fill(sizes: number[], name: string, ...values: (number | bigint)[]): number[] {
        const places = sizes.map(() => this.cell());
        const attempt = () => {
            const buffers = sizes.flatMap((size, at) => [
                this.blocks[at].at,
                Math.floor(this.blocks[at].size / size),
                places[at],
            ]);
            return this.raw(name, ...values, ...buffers);
        };
        const counts = () => places.map((place) => this.cursor(place).u32());
        let status = attempt();
        if (status === SHORT_BUFFER) {
            counts().forEach((count, at) => this.grow(this.blocks[at], count * sizes[at]));
            status = attempt();
        }
        this.check(status);
        return counts();
    }

    private grow(block: Block, size: number): void {
        if (size <= block.size) return;
        const roomy = Math.ceil(1.5 * size);
        const at = this.allocate(roomy);
        if (block.size > 0) this.raw("tl_wasm_free", block.at, block.size);
        Object.assign(block, { at, size: roomy });
    }

    private allocate(size: number): number {
        const at = size < 2 ** 31 ? this.raw("tl_wasm_allocate", size) >>> 0 : 0;
        if (at === 0) throw new TautlineError("invalid", `there is no room for ${size} bytes`);
        return at;
    }

    private check(status: number): void {
        if (status === 0) return;
        const { tl_error_line: line, tl_error_column: column } = this.functions;
        throw new TautlineError(STATUSES[status] as Status, this.message(), line(), column());
    }

    private message(): string {
        const at = this.functions.tl_error_message() >>> 0;
        return this.cursor(at).text(new Uint8Array(this.buffer, at).indexOf(0));
    }
}

function textBytes(text: string): Uint8Array {
    if (text.includes("\0")) throw new TautlineError("bad_text", "a text cannot hold the character U+0000");
    return encoder.encode(`${text}\0`);
}

let compiled: Promise<WebAssembly.Module> | undefined;
let current: Runtime | undefined;

async function compile(): Promise<WebAssembly.Module> {
    const letters = atob(WASM);
    const bytes = new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at));
    const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return WebAssembly.compile(await new Response(unpacked).arrayBuffer());
}

/** Starts the engine. Await it once before all else. Another call does nothing, unless the engine has had a fault. */
export async function init(): Promise<void> {
    if (current && !current.fault) return;
    const instance = await WebAssembly.instantiate(await (compiled ??= compile()));
    if (!current || current.fault) current = new Runtime(instance);
}

export function runtime(): Runtime {
    if (!current) throw new TautlineError("invalid", "the engine has not started: call `await init()` first");
    return current;
}
