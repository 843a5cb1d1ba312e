// The address's fragment, which names a moment and a view so that they can be shared or scripted.

import { SPEEDS } from "#viewer/playback";
import { SHOWN_AT_FIRST } from "#viewer/session";
import { vectorAt } from "#viewer/vector";
/** @import { Session, Switch } from "#viewer/session" */

const DEGREE = Math.PI / 180;
const NAMES = /** @type {Switch[]} */ (Object.keys(SHOWN_AT_FIRST));

/**
 * What the fragment leaves out is as it is when the page opens.
 * @param {Session} session
 * @param {string} fragment
 * @returns {string[]} The settings that make no sense.
 */
export function readAddress(session, fragment) {
    const { playback, recording } = session;
    const settings = new URLSearchParams(fragment.slice(1));
    playback.seek(recording.parting?.frame ?? 0);
    playback.speed = 1;
    Object.assign(session.shown, SHOWN_AT_FIRST);
    session.select(undefined);
    session.resetCamera();

    /** @type {(value: string, set: (isOn: boolean) => unknown) => boolean} */
    const flag = (value, set) => ["0", "1"].includes(value) && (set(value === "1"), true);
    let isPlaying = !settings.has("tick") && !recording.parting && !matchMedia("(prefers-reduced-motion)").matches;
    /** @type {Record<string, (value: string) => boolean>} */
    const readers = {
        tick: (value) =>
            /^\d+$/.test(value) && (playback.seek(recording.frame(value)), playback.frame === recording.frame(value)),
        speed: (value) => SPEEDS.includes(Number(value)) && Boolean((playback.speed = Number(value))),
        play: (value) => flag(value, (isOn) => (isPlaying = isOn)),
        camera: (value) =>
            readCamera(
                session,
                value.split(",").map((part) => Number(part || NaN)),
            ),
        select: (value) => (
            session.select(recording.films.map((film) => film.find(value, playback.frame)).find(Boolean)),
            Boolean(session.selection)
        ),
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
export function writeAddress({ playback, recording, camera, stage, selection, plotted, shown, isFramed, isFollowing }) {
    const settings = playback.isPlaying ? ["play=1"] : [`tick=${recording.tick(playback.frame)}`];
    const view = [camera.yaw / DEGREE, camera.pitch / DEGREE];
    if (!isFramed) view.push(camera.distance, ...stage.space.toWorld(camera.target));
    settings.push(`camera=${view.map((part) => Number(part.toFixed(3))).join(",")}`);
    if (playback.speed !== 1) settings.push(`speed=${playback.speed}`);
    if (selection) settings.push(`select=${encodeURIComponent(selection.key)}`);
    if (plotted) settings.push(`plot=${encodeURIComponent(plotted)}`);
    if (isFollowing) settings.push("follow=1");
    settings.push(
        ...NAMES.filter((name) => shown[name] !== SHOWN_AT_FIRST[name]).map((name) => `${name}=${Number(shown[name])}`),
    );
    return `#${settings.join("&")}`;
}
