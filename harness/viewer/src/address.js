// The address's fragment, which names a moment and a view so that they can be shared or scripted.

import { part, setText } from "#viewer/dom";
import { SPEEDS } from "#viewer/playback";
import { SHOWN_AT_FIRST } from "#viewer/session";
import { vectorAt } from "#viewer/vector";
/** @import { Session, Switch } from "#viewer/session" */

/** Browsers refuse an address that changes at every frame. */
const WRITE_DELAY_MS = 400;
const DEGREE = Math.PI / 180;
const NAMES = /** @type {Switch[]} */ (Object.keys(SHOWN_AT_FIRST));

/** Keeps the session and the address in step, and warns of an address that does not apply. */
export class Address {
    #session;
    /** The fragment that was last read or written. */
    #known = "";
    #isRefused = false;
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    #timer;

    /** @param {Session} session */
    constructor(session) {
        this.#session = session;
        part("dismiss").addEventListener("click", () => session.changed());
        // The focus leaves for the address bar, so this is the moment that will be copied.
        addEventListener("blur", () => this.#timer !== undefined && this.#write());
    }

    read() {
        this.#cancel();
        this.#known = location.hash;
        this.#warn(readAddress(this.#session, location.hash));
    }

    /** The user has moved on from the address that was read. */
    changed() {
        this.#warn([]);
        this.played();
    }

    /** Play alone leaves a refused address there, to be corrected. */
    played() {
        if (!this.#isRefused) this.#timer ??= setTimeout(() => this.#write(), WRITE_DELAY_MS);
    }

    #write() {
        this.#cancel();
        // A new address is about to be read.
        if (location.hash !== this.#known) return;
        history.replaceState(null, "", writeAddress(this.#session));
        this.#known = location.hash;
    }

    #cancel() {
        clearTimeout(this.#timer);
        this.#timer = undefined;
    }

    /** @param {string[]} refused */
    #warn(refused) {
        this.#isRefused = refused.length > 0;
        part("bad-address").hidden = !this.#isRefused;
        setText(part("refused"), refused.join(", "));
    }
}

/**
 * What the fragment leaves out is as it is when the page opens.
 * @param {Session} session
 * @param {string} fragment
 * @returns {string[]} The settings that make no sense.
 */
function readAddress(session, fragment) {
    const { playback, recording } = session;
    const settings = new URLSearchParams(fragment.slice(1));
    playback.seek(recording.partingFrame ?? 0);
    playback.speed = 1;
    Object.assign(session.shown, SHOWN_AT_FIRST);
    session.select(undefined);
    session.resetCamera();

    /** @type {(value: string, set: (isOn: boolean) => unknown) => boolean} */
    const flag = (value, set) => ["0", "1"].includes(value) && (set(value === "1"), true);
    let isPlaying =
        !settings.has("tick") &&
        recording.partingFrame === undefined &&
        !matchMedia("(prefers-reduced-motion)").matches;
    /** @type {Record<string, (value: string) => boolean>} */
    const readers = {
        tick: (value) =>
            /^\d+$/.test(value) && (playback.seek(recording.frame(value)), playback.frame === recording.frame(value)),
        speed: (value) => SPEEDS.includes(Number(value)) && Boolean((playback.speed = Number(value))),
        play: (value) => flag(value, (isOn) => (isPlaying = isOn)),
        camera: (value) =>
            readCamera(
                session,
                value.split(",").map((text) => Number(text || NaN)),
            ),
        select: (value) => (session.select(recording.find(value, playback.frame)), Boolean(session.selection)),
        plot: (value) =>
            Boolean(
                session.selection?.looks.some(({ look }) => look.readings.some(([label]) => label === value)) &&
                (session.plotted = value),
            ),
        follow: (value) => Boolean(session.selection) && flag(value, (isOn) => (session.isFollowing = isOn)),
    };
    for (const name of NAMES) readers[name] = (value) => flag(value, (isOn) => (session.shown[name] = isOn));

    const refused = [...settings.keys()].filter((name) => !Object.hasOwn(readers, name));
    for (const [name, read] of Object.entries(readers)) {
        const value = settings.get(name);
        if (value !== null && !read(value)) refused.push(name);
    }
    playback.isPlaying = isPlaying;
    return refused.map((name) => `${name}=${settings.get(name)}`);
}

/**
 * @param {Session} session
 * @param {number[]} numbers The yaw and the pitch, then perhaps the distance, then perhaps the target.
 */
function readCamera(session, numbers) {
    const { camera, stage } = session;
    const [yaw, pitch, distance = 1] = numbers;
    if (![2, 3, 6].includes(numbers.length) || !numbers.every(Number.isFinite) || distance <= 0) return false;
    camera.turnTo(yaw * DEGREE, pitch * DEGREE);
    session.fitCamera();
    session.isFramed = numbers.length === 2;
    if (numbers.length > 2) camera.zoom(distance / camera.distance);
    if (numbers.length > 3) camera.target = stage.space.fromWorld(vectorAt(numbers, 3));
    return true;
}

/** @param {Session} session */
function writeAddress({ playback, recording, camera, stage, selection, plotted, shown, isFramed, isFollowing }) {
    const settings = [`tick=${recording.tick(playback.frame)}`];
    if (playback.isPlaying) settings.push("play=1");
    const view = [camera.yaw / DEGREE, camera.pitch / DEGREE];
    if (!isFramed) view.push(camera.distance, ...stage.space.toWorld(camera.target));
    settings.push(`camera=${view.map((number) => Number(number.toFixed(3))).join(",")}`);
    if (playback.speed !== 1) settings.push(`speed=${playback.speed}`);
    if (selection) {
        const isFoundByName = recording.find(selection.key, playback.frame) === selection;
        settings.push(`select=${encodeURIComponent(isFoundByName ? selection.key : selection.id)}`);
    }
    if (plotted) settings.push(`plot=${encodeURIComponent(plotted)}`);
    if (isFollowing) settings.push("follow=1");
    settings.push(
        ...NAMES.filter((name) => shown[name] !== SHOWN_AT_FIRST[name]).map((name) => `${name}=${Number(shown[name])}`),
    );
    return `#${settings.join("&")}`;
}
