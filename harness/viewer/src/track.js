// One object's life, decoded a frame at a time so that a long one takes no more memory than its bytes.

import { Bytes } from "#viewer/coding";
import { BLOCK_FRAMES, READING_STEPS, UNKNOWN } from "#viewer/format";
/** @import { Look, TrackHeader } from "#viewer/format" */

/** @type {Float64Array} */
const NOTHING = new Float64Array(0);

export class Track {
    #bytes;
    #blockOffsets = [0];
    /** The index of `#last` among the track's frames. */
    #at = -1;
    #last = NOTHING;
    #before = NOTHING;

    /**
     * @param {TrackHeader} header
     * @param {Look[]} looks
     * @param {Bytes} body
     * @param {number} number Its place in its film, from 1.
     */
    constructor(header, looks, body, number) {
        let size = 0;
        for (const block of header.blocks) this.#blockOffsets.push((size += block));
        this.#bytes = new Bytes(body.take(size));
        this.number = number;
        this.id = header.id;
        this.kind = header.id.split("#")[0].replace("_", " ");
        this.first = header.first;
        this.last = header.first + header.count - 1;
        this.looks = header.looks.map(([frame, look]) => ({ frame, look: looks[look] }));
        /** What the trace calls it. */
        this.key = this.looks[0].look.name || header.id;
        /** The same, to which its film adds the id if another object is called so too. */
        this.label = this.key;
    }

    /** @param {number} frame */
    has(frame) {
        return frame >= this.first && frame <= this.last;
    }

    /** @param {number} frame */
    look(frame) {
        let [low, high] = [0, this.looks.length - 1];
        while (low < high) {
            const middle = (low + high + 1) >> 1;
            if (this.looks[middle].frame <= frame) low = middle;
            else high = middle - 1;
        }
        return this.looks[low].look;
    }

    /**
     * The flags, the readings and the form's numbers at a frame that it has.
     * @param {number} frame
     */
    numbers(frame) {
        const index = frame - this.first;
        if (index === this.#at - 1 && this.#before.length) return this.#before;
        const blockStart = index - (index % BLOCK_FRAMES);
        if (index < this.#at || this.#at < blockStart - 1) {
            this.#bytes.offset = this.#blockOffsets[blockStart / BLOCK_FRAMES];
            this.#at = blockStart - 1;
            this.#last = NOTHING;
        }
        while (this.#at < index) {
            const known = ++this.#at % BLOCK_FRAMES;
            const next = this.#bytes.frame(known > 0 ? this.#last : NOTHING, known > 1 ? this.#before : NOTHING);
            this.#before = this.#last;
            this.#last = next;
        }
        return this.#last;
    }

    /** @param {number} frame */
    readings(frame) {
        const numbers = this.numbers(frame);
        let offset = 1;
        return this.look(frame).readings.map(([label, unit, count]) => {
            const steps = numbers.subarray(offset, (offset += count));
            const values = Array.from(steps, (step) => (step === UNKNOWN ? NaN : Math.sinh(step / READING_STEPS)));
            return { label, unit, values };
        });
    }

    /**
     * A reading at every frame of the page, with NaN where there is none. Of a vector it is the length.
     * @param {string} label
     * @param {number} frames
     */
    series(label, frames) {
        const series = new Float32Array(frames).fill(NaN);
        for (let frame = this.first; frame <= this.last; frame++) {
            const values = this.readings(frame).find((reading) => reading.label === label)?.values;
            if (values) series[frame] = values.length > 1 ? Math.hypot(...values) : values[0];
        }
        return series;
    }
}
