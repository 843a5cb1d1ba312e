// The bar under the picture: the buttons, the timeline with its events, the tick and its hash.

import { find, make, onScrub, part, setText, sketch, swatch } from "#viewer/dom";
import { COLORS, css } from "#viewer/palette";
import { SPEEDS } from "#viewer/playback";
/** @import { Happening } from "#viewer/events" */
/** @import { Session } from "#viewer/session" */

const LISTED = 4;
/** For how many seconds an event stays in the list over the picture. */
const NEWS_SECONDS = 1.5;

export class Timeline {
    #session;
    #marks = find("marks", HTMLCanvasElement);
    #speed = find("speed", HTMLSelectElement);
    #tick = find("tick", HTMLInputElement);
    #markedWidth = 0;

    /** @param {Session} session */
    constructor(session) {
        this.#session = session;
        const { playback, recording } = session;
        const bar = part("timeline");
        bar.ariaValueMin = recording.tick(0);
        bar.ariaValueMax = recording.tick(recording.lastFrame);
        setText(part("last"), `/ ${bar.ariaValueMax}`);
        this.#tick.style.width = `${bar.ariaValueMax.length + 1.5}ch`;
        this.#speed.append(...SPEEDS.map((speed) => new Option(`${speed}×`, String(speed))));

        /** @type {(element: HTMLElement, type: string, act: () => unknown) => void} */
        const on = (element, type, act) => element.addEventListener(type, () => (act(), session.changed()));
        on(part("play"), "click", () => playback.toggle());
        on(part("back"), "click", () => playback.seek(playback.frame - 1));
        on(part("step"), "click", () => playback.seek(playback.frame + 1));
        on(this.#speed, "change", () => (playback.speed = Number(this.#speed.value)));
        on(this.#tick, "focus", () => playback.seek(playback.frame));
        on(this.#tick, "change", () => {
            if (/^\s*\d+\s*$/.test(this.#tick.value)) playback.seek(recording.frame(this.#tick.value));
            this.#tick.blur();
        });
        onScrub(bar, (share) => (playback.seek(share * recording.lastFrame), session.changed()));
        bar.addEventListener("pointermove", (event) => this.#hint(event.offsetX, bar.clientWidth));
    }

    update() {
        const { playback, recording, events } = this.#session;
        const { frame, time, isPlaying } = playback;
        if (this.#markedWidth !== this.#marks.clientWidth) this.#drawMarks();
        part("timeline").style.setProperty("--played", `${(100 * time) / (recording.lastFrame || 1)}%`);
        part("timeline").ariaValueNow = recording.tick(frame);
        part("play").ariaLabel = isPlaying ? "Pause" : "Play";
        this.#speed.value = String(playback.speed);
        if (document.activeElement !== this.#tick || this.#tick.dataset.shown !== recording.tick(frame)) {
            this.#tick.value = this.#tick.dataset.shown = recording.tick(frame);
        }
        setText(part("seconds"), `${recording.seconds(frame).toFixed(2)} s`);
        recording.films.forEach((film, index) =>
            setText(part(index ? "other-hash" : "hash"), film.hash(frame) || "no such tick"),
        );
        part("other-hash").classList.toggle("other", recording.differsAt(frame));
        const since = frame - NEWS_SECONDS * recording.rate(frame);
        const news = events.filter((event) => event.frame <= frame && event.frame > since);
        // Touches are too many to read as they fly by.
        part("news").replaceChildren(
            ...this.#list(news.filter((event) => event.weight > 1 || (!isPlaying && event.frame === frame)).reverse()),
        );
    }

    /** @param {Happening[]} events */
    #list(events) {
        const weightiest = events.toSorted((a, b) => b.weight - a.weight).slice(0, LISTED);
        const rows = weightiest.map(({ frame, text, color }) =>
            make("div", "", swatch(color), make("b", "", this.#session.recording.tick(frame)), text),
        );
        return events.length > LISTED ? [...rows, make("div", "dim", `and ${events.length - LISTED} more`)] : rows;
    }

    /**
     * @param {number} x
     * @param {number} width
     */
    #hint(x, width) {
        const { events, recording } = this.#session;
        const near = events.filter(({ frame }) => Math.abs((frame / recording.lastFrame) * width - x) <= 4);
        const hint = part("hint");
        hint.replaceChildren(...this.#list(near));
        hint.style.left = `${Math.max(0, Math.min(x - hint.offsetWidth / 2, width - hint.offsetWidth))}px`;
    }

    #drawMarks() {
        const { events, recording } = this.#session;
        const { pen, width, height } = sketch(this.#marks);
        this.#markedWidth = this.#marks.clientWidth;
        pen.fillStyle = css(COLORS.other);
        for (let x = 0; x < width; x++) {
            if (recording.differsAt(Math.round((x / width) * recording.lastFrame))) pen.fillRect(x, height - 4, 1, 2);
        }
        for (const { frame, color, weight } of events.toSorted((a, b) => a.weight - b.weight)) {
            const tall = 1 + 3 * weight;
            pen.fillStyle = color;
            pen.fillRect(Math.round((frame / (recording.lastFrame || 1)) * (width - 2)), height - 12 - tall, 2, tall);
        }
    }
}
