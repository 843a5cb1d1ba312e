import type { Hash, Quat, Vec3 } from "./types.js";

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Reads or writes a C struct's fields in their order. The structs have no gaps but at their ends. */
export class Cursor {
    constructor(
        private readonly view: DataView,
        public at: number,
    ) {}

    private take(size: number): number {
        return (this.at += size) - size;
    }

    f64(): number {
        return this.view.getFloat64(this.take(8), true);
    }

    u64(): bigint {
        return this.view.getBigUint64(this.take(8), true);
    }

    u32(): number {
        return this.view.getUint32(this.take(4), true);
    }

    bool(): boolean {
        return this.view.getUint8(this.take(1)) !== 0;
    }

    vec3(): Vec3 {
        return { x: this.f64(), y: this.f64(), z: this.f64() };
    }

    quat(): Quat {
        return { x: this.f64(), y: this.f64(), z: this.f64(), w: this.f64() };
    }

    hash(): Hash {
        const low = this.u64();
        return ((this.u64() << 64n) | low).toString(16).padStart(32, "0");
    }

    /** A text in a field of so many bytes, up to its last that is not zero. */
    text(size: number): string {
        const bytes = new Uint8Array(this.view.buffer, this.take(size), size);
        return decoder.decode(bytes.subarray(0, bytes.findLastIndex(Boolean) + 1));
    }

    putF64(value: number): this {
        this.view.setFloat64(this.take(8), value, true);
        return this;
    }

    putU64(value: bigint): this {
        this.view.setBigUint64(this.take(8), value, true);
        return this;
    }

    putU32(value: number): this {
        this.view.setUint32(this.take(4), value, true);
        return this;
    }

    putBool(value: boolean): this {
        this.view.setUint8(this.take(1), Number(value));
        return this;
    }

    putVec3({ x, y, z }: Vec3): this {
        return this.putF64(x).putF64(y).putF64(z);
    }

    putQuat(rotation: Quat): this {
        return this.putVec3(rotation).putF64(rotation.w);
    }
}
