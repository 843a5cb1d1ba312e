// The bar under the picture: the buttons, the timeline with its events, the tick and its hash.

import { find, make, onScrub, part, setText, sketch, swatch } from "#viewer/dom";
import { COLORS, css } from "#viewer/palette";
import { SPEEDS } from "#viewer/playback";
import { clamp } from "#viewer/vector";
/** @import { Happening } from "#viewer/events" */
/** @import { Session } from "#viewer/session" */

const LISTED = 4;
/** A low picture, as on a phone, has one event over it for each this many pixels. */
const PIXELS_TO_AN_EVENT = 100;
/** While it is paused, the list grows to this length for the events of the tick that is shown. */
const MOST_LISTED = 200;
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
        const { playback, recording } = this.#session;
        const { frame, time, isPlaying } = playback;
        if (this.#markedWidth !== this.#marks.clientWidth) this.#drawMarks();
        part("timeline").style.setProperty("--played", `${(100 * time) / (recording.lastFrame || 1)}%`);
        part("timeline").ariaValueNow = recording.tick(frame);
        part("play").ariaLabel = isPlaying ? "Pause" : "Play";
        this.#speed.value = String(playback.speed);
        if (document.activeElement !== this.#tick || this.#tick.dataset.shown !== recording.tick(frame)) {
            this.#tick.value = this.#tick.dataset.shown = recording.tick(frame);
        }
        setText(part("seconds"), `${recording.clock(frame).toFixed(2)} s`);
        recording.films.forEach((film, index) =>
            setText(part(index ? "other-hash" : "hash"), film.hash(frame) || "no such tick"),
        );
        part("other-hash").classList.toggle("other", recording.differsAt(frame));
        this.#showNews();
    }

    #showNews() {
        const { playback, recording, events } = this.#session;
        const { frame, isPlaying } = playback;
        const since = frame - NEWS_SECONDS * recording.rate(frame);
        const present = isPlaying ? [] : events.filter((event) => event.frame === frame);
        // Touches are too many to read as they fly by.
        const recent = events
            .filter((event) => event.weight > 1 && event.frame > since && event.frame < frame + Number(isPlaying))
            .sort((a, b) => b.weight - a.weight || b.frame - a.frame);
        const news = part("news");
        const usual = clamp(Math.floor(part("stage").clientHeight / PIXELS_TO_AN_EVENT), 1, LISTED);
        news.replaceChildren(...this.#list([...present, ...recent], clamp(present.length, usual, MOST_LISTED)));
        news.classList.toggle("scrolls", news.scrollHeight > news.clientHeight);
    }

    /**
     * @param {Happening[]} events The most important first.
     * @param {number} most
     */
    #list(events, most) {
        const rows = events
            .slice(0, most)
            .map(({ frame, text, color }) =>
                make("div", "", swatch(color), make("b", "", this.#session.recording.tick(frame)), text),
            );
        return events.length > most ? [...rows, make("div", "dim", `and ${events.length - most} more`)] : rows;
    }

    /**
     * @param {number} x
     * @param {number} width
     */
    #hint(x, width) {
        const { events, recording } = this.#session;
        const near = events.filter(({ frame }) => Math.abs((frame / recording.lastFrame) * width - x) <= 4);
        const hint = part("hint");
        hint.replaceChildren(
            ...this.#list(
                near.sort((a, b) => b.weight - a.weight),
                LISTED,
            ),
        );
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
