// Where in the recording the page is, and how it moves on.

import { clamp } from "#viewer/vector";
/** @import { Recording } from "#viewer/film" */

export const SPEEDS = [0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8];
/** How many seconds the last tick stays before the first comes again. */
const LINGER = 0.8;

export class Playback {
    #recording;
    #lingered = 0;
    /** In frames. It is whole while paused, so that the picture is the tick that is named. */
    time = 0;
    speed = 1;
    isPlaying = false;

    /** @param {Recording} recording */
    constructor(recording) {
        this.#recording = recording;
    }

    get frame() {
        return Math.floor(this.time);
    }

    /**
     * It pauses there.
     * @param {number} frame
     */
    seek(frame) {
        this.time = clamp(Math.round(frame), 0, this.#recording.lastFrame);
        this.isPlaying = false;
    }

    toggle() {
        if (this.isPlaying) return this.seek(this.frame);
        if (this.frame === this.#recording.lastFrame) this.time = 0;
        this.isPlaying = true;
    }

    /** @param {number} steps Through the list of speeds. */
    hasten(steps) {
        this.speed = SPEEDS[clamp(SPEEDS.indexOf(this.speed) + steps, 0, SPEEDS.length - 1)];
    }

    /** @param {number} seconds */
    advance(seconds) {
        const { lastFrame } = this.#recording;
        this.#lingered = this.time === lastFrame ? this.#lingered + seconds : 0;
        const later = this.time + seconds * this.speed * this.#recording.rate(this.frame);
        this.time = this.#lingered > LINGER ? 0 : Math.min(later, lastFrame);
    }
}
