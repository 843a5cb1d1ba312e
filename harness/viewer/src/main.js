// Starts the page, and draws it again whenever it plays or something has changed.

import { Address } from "#viewer/address";
import { find, part, setText, sharpen } from "#viewer/dom";
import { Recording } from "#viewer/film";
import { listenToPointer } from "#viewer/input";
import { Inspector } from "#viewer/inspector";
import { listenToKeys } from "#viewer/keys";
import { Legend } from "#viewer/legend";
import { OTHER_PICKS, Picture } from "#viewer/picture";
import { Renderer } from "#viewer/renderer";
import { Session } from "#viewer/session";
import { Timeline } from "#viewer/timeline";

/** After a longer gap, as when the tab was hidden, it plays on from where it was. */
const LONGEST_GAP_SECONDS = 0.25;

class Page {
    #canvas;
    #renderer;
    #session;
    #panels;
    #address;
    #picture = new Picture();
    #isDue = false;
    /** @type {number | undefined} */
    #lastPlayed;

    /**
     * @param {HTMLCanvasElement} canvas
     * @param {WebGL2RenderingContext} gl
     * @param {Recording} recording
     */
    constructor(canvas, gl, recording) {
        this.#canvas = canvas;
        this.#renderer = new Renderer(gl);
        const session = (this.#session = new Session(recording, () => this.#changed()));
        // The timeline comes last, since it fits its events to the room that the others leave.
        this.#panels = [new Legend(session), new Inspector(session), new Timeline(session)];
        this.#address = new Address(session);
        listenToKeys(session);
        listenToPointer(canvas, session, (x, y) => this.#click(x, y));
        addEventListener("hashchange", () => this.#obeyAddress());
        new ResizeObserver(() => this.#request()).observe(canvas);
        // Without this the browser would never give the context back.
        canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
        canvas.addEventListener("webglcontextrestored", () => ((this.#renderer = new Renderer(gl)), this.#request()));
        this.#obeyAddress();
    }

    #obeyAddress() {
        this.#measure();
        this.#address.read();
        this.#request();
    }

    #changed() {
        this.#address.changed();
        this.#request();
    }

    #request() {
        if (!this.#isDue) requestAnimationFrame((now) => this.#draw(now));
        this.#isDue = true;
        delete document.body.dataset.drawn;
    }

    #measure() {
        const { camera } = this.#session;
        const { width, height } = sharpen(this.#canvas);
        if (camera.width === width && camera.height === height) return;
        Object.assign(camera, { width, height });
        this.#session.fitCamera();
    }

    /** @param {number} now In milliseconds. */
    #draw(now) {
        const session = this.#session;
        const { playback } = session;
        this.#isDue = false;
        if (playback.isPlaying)
            playback.advance(Math.min((now - (this.#lastPlayed ?? now)) / 1000, LONGEST_GAP_SECONDS));
        this.#lastPlayed = playback.isPlaying ? now : undefined;
        this.#panels.forEach((panel) => panel.update());
        this.#measure();
        session.follow();
        this.#picture.compose(session);
        this.#renderer.draw(this.#picture, session);
        if (playback.isPlaying) {
            this.#address.played();
            this.#request();
        }
        // A script that takes screenshots waits for this.
        document.body.dataset.drawn = session.recording.tick(playback.frame);
    }

    /**
     * @param {number} x
     * @param {number} y
     */
    #click(x, y) {
        const session = this.#session;
        const trackOf = (/** @type {number} */ pick) =>
            session.recording.films[Math.floor(pick / OTHER_PICKS)].tracks[(pick % OTHER_PICKS) - 1];
        const isThin = (/** @type {number} */ pick) =>
            !["solid", "sheet", "water", "wind"].includes(trackOf(pick).looks[0].look.form);
        const pick = this.#renderer.pick(this.#picture, session, x, y, isThin);
        session.select(pick ? trackOf(pick) : undefined);
        session.changed();
    }
}

async function start() {
    const canvas = find("picture", HTMLCanvasElement);
    const gl = canvas.getContext("webgl2", { alpha: false });
    if (!gl) return "This page draws with WebGL 2, which this browser does not have or has turned off.";
    new Page(canvas, gl, await Recording.unpack(part("recording").textContent ?? ""));
    return "";
}

setText(part("message"), await start().catch((error) => `The replay cannot be shown: ${error.message}`));
