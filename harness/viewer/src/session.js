// All that the user has chosen: the moment, the view, the selection and what is shown.

import { Camera } from "#viewer/camera";
import { happenings } from "#viewer/events";
import { Figure } from "#viewer/figure";
import { Playback } from "#viewer/playback";
import { outline, survey } from "#viewer/stage";
import { bestVantage } from "#viewer/vantage";
import { Y, bounds, unit } from "#viewer/vector";
/** @import { Recording } from "#viewer/film" */
/** @import { Track } from "#viewer/track" */

export const SHOWN_AT_FIRST = { links: true, hooks: true, contacts: true, areas: true, xray: false, panels: true };

/** @typedef {keyof typeof SHOWN_AT_FIRST} Switch */

export class Session {
    #vantage;
    camera = new Camera();
    sun = Y;
    shown = { ...SHOWN_AT_FIRST };
    /** @type {Track | undefined} */
    selection;
    /** The label of the selection's reading that is plotted, if it is not the first. */
    plotted = "";
    isFollowing = false;
    /** Until the user moves the camera, it is fitted again when the window changes. */
    isFramed = true;

    /**
     * @param {Recording} recording
     * @param {() => void} onChange
     */
    constructor(recording, onChange) {
        this.recording = recording;
        this.stage = survey(recording);
        this.events = happenings(recording);
        this.playback = new Playback(recording);
        this.changed = onChange;
        this.#vantage = bestVantage(this.stage);
        // From above the first view's left shoulder, so that shadows fall where they can be seen.
        this.sun = unit([Math.sin(this.#vantage.yaw - 0.95), 1.5, Math.cos(this.#vantage.yaw - 0.95)]);
    }

    resetCamera() {
        this.camera.turnTo(this.#vantage.yaw, this.#vantage.pitch);
        this.isFramed = true;
        this.isFollowing = false;
        this.fitCamera();
    }

    fitCamera() {
        if (this.isFramed) this.camera.fit(this.stage.action, 1.5 * this.stage.radius);
    }

    /** @param {Track | undefined} track */
    select(track) {
        this.selection = track;
        this.plotted = "";
        this.isFollowing &&= Boolean(track);
    }

    /** The selection in each film that has it. */
    get selected() {
        const { selection, playback } = this;
        return this.recording.films.map((film) => {
            if (!selection) return undefined;
            const isOwn = film.tracks[selection.number - 1] === selection;
            return isOwn ? selection : film.twinOf(selection, playback.frame);
        });
    }

    /** Keeps the camera on the selection, if it follows one. */
    follow() {
        const index = this.isFollowing ? this.selected.findIndex((track) => track?.has(this.playback.frame)) : -1;
        const track = this.selected[index];
        if (!track) return;
        const figure = new Figure(track, this.playback.time, this.stage.space);
        const { form } = figure.look;
        const points = form === "solid" ? [] : outline(figure, this.recording.films[index]).points;
        if (form === "pins") figure.number();
        if (!points.length && (!figure.hasMore || figure.track.id === "world")) return;
        this.camera.target = points.length ? bounds(points).middle : figure.point();
        this.isFramed = false;
    }

    /** @param {1 | -1} way */
    seekEvent(way) {
        const { frame } = this.playback;
        const event =
            way > 0
                ? this.events.find((each) => each.frame > frame)
                : this.events.findLast((each) => each.frame < frame);
        if (event) this.playback.seek(event.frame);
    }
}
