// Reads what `harness/src/view/coding.rs` writes.

export class Bytes {
    /** @param {Uint8Array} bytes */
    constructor(bytes) {
        this.bytes = bytes;
        this.offset = 0;
    }

    /** @param {number} count */
    take(count) {
        this.offset += count;
        return this.bytes.subarray(this.offset - count, this.offset);
    }

    /** It multiplies, since a shift would drop all but 32 bits. */
    unsigned() {
        let number = 0;
        for (let weight = 1; ; weight *= 128) {
            const byte = this.bytes[this.offset++];
            number += (byte & 127) * weight;
            if (!(byte & 128)) return number;
        }
    }

    signed() {
        const folded = this.unsigned();
        return folded % 2 ? -(folded + 1) / 2 : folded / 2;
    }

    triples() {
        const numbers = new Float64Array(3 * this.unsigned());
        for (let index = 0; index < numbers.length; index++) {
            numbers[index] = this.signed() + (index < 3 ? 0 : numbers[index - 3]);
        }
        return numbers;
    }

    /**
     * @param {Float64Array} last
     * @param {Float64Array} before
     */
    frame(last, before) {
        const length = this.unsigned();
        if (length === 0) return last;
        const frame = new Float64Array(length);
        const isSteady = last.length === length && before.length === length;
        for (let index = 0; index < length; index++) {
            frame[index] = this.signed() + (isSteady ? 2 * last[index] - before[index] : (last[index] ?? 0));
        }
        return frame;
    }
}

/** @param {string} base64 */
export async function inflate(base64) {
    const text = atob(base64);
    const packed = new Uint8Array(text.length);
    for (let index = 0; index < text.length; index++) packed[index] = text.charCodeAt(index);
    const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Bytes(new Uint8Array(await new Response(stream).arrayBuffer()));
}
