// The keyboard, and which keys a control that has the focus keeps for itself.

import { find, part } from "#viewer/dom";
import { SWITCHES } from "#viewer/legend";
/** @import { Session } from "#viewer/session" */

const ORBIT_RADIANS = Math.PI / 24;
const PAN_PIXELS = 30;
const ZOOM_FACTOR = 1.2;

/**
 * A list keeps none of the page's keys: the arrows up and down choose from it, and Enter opens it.
 * @param {KeyboardEvent} event
 */
function belongsToControl({ target, key }) {
    if (target instanceof HTMLInputElement) return ["ArrowLeft", "ArrowRight", "Home", "End"].includes(key);
    return key === " " && target instanceof Element && target.matches("button, summary");
}

/**
 * @param {Session} session
 * @returns {Record<string, (event: KeyboardEvent) => unknown>}
 */
function cameraActions(session) {
    const { camera } = session;
    /** @type {(right: number, up: number) => (event: KeyboardEvent) => void} */
    const move = (right, up) => (event) => {
        session.isFramed = false;
        if (!event.shiftKey)
            return camera.turnTo(camera.yaw + right * ORBIT_RADIANS, camera.pitch + up * ORBIT_RADIANS);
        camera.pan(-right * PAN_PIXELS, up * PAN_PIXELS);
        session.isFollowing = false;
    };
    const zoom = (/** @type {number} */ factor) => () => ((session.isFramed = false), camera.zoom(factor));
    return {
        q: move(-1, 0),
        e: move(1, 0),
        w: move(0, 1),
        s: move(0, -1),
        i: zoom(1 / ZOOM_FACTOR),
        o: zoom(ZOOM_FACTOR),
        f: () => (session.isFollowing = !session.isFollowing && Boolean(session.selection)),
        r: () => session.resetCamera(),
    };
}

/** @param {Session} session */
export function listenToKeys(session) {
    const { playback, recording, shown } = session;
    const help = find("help", HTMLDialogElement);
    part("show-help").addEventListener("click", () => help.showModal());
    help.addEventListener("click", () => help.close());

    /** @type {(event: KeyboardEvent, way: number) => void} */
    const step = (event, way) =>
        playback.seek(playback.frame + way * (event.shiftKey ? recording.rate(playback.frame) : 1));
    /** @type {Record<string, ((event: KeyboardEvent) => unknown) | undefined>} */
    const actions = {
        " ": () => playback.toggle(),
        arrowleft: (event) => step(event, -1),
        arrowright: (event) => step(event, 1),
        home: () => playback.seek(0),
        end: () => playback.seek(recording.lastFrame),
        "[": () => session.seekEvent(-1),
        "]": () => session.seekEvent(1),
        "-": () => playback.hasten(-1),
        "+": () => playback.hasten(1),
        "=": () => playback.hasten(1),
        d: () => recording.partingFrame !== undefined && playback.seek(recording.partingFrame),
        p: () => (shown.panels = !shown.panels),
        escape: ({ target }) => (target instanceof HTMLInputElement ? target.blur() : session.select(undefined)),
        "?": () => help.showModal(),
        ...cameraActions(session),
        ...Object.fromEntries(SWITCHES.map(({ name, key }) => [key, () => (shown[name] = !shown[name])])),
    };
    // What the pointer has pressed gives up the focus, or the next Space would press it again instead of playing.
    addEventListener(
        "click",
        ({ detail, target }) => {
            const control = detail > 0 && target instanceof Element && target.closest("button, summary");
            if (control instanceof HTMLElement) control.blur();
        },
        { capture: true },
    );
    addEventListener("keydown", (event) => {
        // AltGr, which some keyboards need for brackets, can come as Ctrl and Alt.
        const isBrowsers = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
        const act = actions[event.key.toLowerCase()];
        if (!act || belongsToControl(event) || isBrowsers || help.open) return;
        event.preventDefault();
        act(event);
        session.changed();
    });
}
