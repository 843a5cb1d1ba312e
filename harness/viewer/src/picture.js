// Fills the layers with all that exists at a moment.

import { drawWater, drawWind } from "#viewer/areas";
import { Figure } from "#viewer/figure";
import { drawJoint } from "#viewer/joints";
import { Layer, SURFACE } from "#viewer/layer";
import { drawAnchor, drawContacts, drawLink, drawMarkers, drawPins } from "#viewer/markings";
import { COLORS } from "#viewer/palette";
import { drawSheet, drawSolid } from "#viewer/surfaces";
import { drawTube } from "#viewer/tubes";
import { clamp } from "#viewer/vector";
/** @import { Film } from "#viewer/film" */
/** @import { Paint } from "#viewer/layer" */
/** @import { Session } from "#viewer/session" */
/** @import { Track } from "#viewer/track" */
/** @import { Vector } from "#viewer/vector" */

/** The pick numbers of the second film start here. Both fit the 24 bits of a colour. */
export const OTHER_PICKS = 1 << 23;

export class Picture {
    /** What is opaque and fixed. */
    scenery = new Layer();
    /** What is opaque and moves. It shows faintly through scenery. */
    matter = new Layer();
    /** What is translucent. */
    glass = new Layer();
    /** What shows faintly through all that is opaque. */
    markings = new Layer();
    layers = [this.scenery, this.matter, this.glass, this.markings];
    /** @type {(Track | undefined)[]} */
    selected = [];

    /** @param {Session} session */
    compose(session) {
        this.layers.forEach((layer) => layer.clear());
        this.selected = session.selected;
        const pixelAt = session.camera.pixelSizes();
        const { frame, time } = session.playback;
        const [first] = session.recording.films;
        for (const film of session.recording.films) {
            for (const track of film.tracks.filter((each) => each.has(frame))) {
                const figure = new Figure(track, time, session.stage.space);
                const isGhost = film !== first && first.has(frame);
                if (isGhost && !standsApart(figure, first.twinOf(track, frame), session)) continue;
                draw(new Brush(this, session, film, figure, isGhost, pixelAt));
            }
        }
    }
}

/**
 * Whether the second film's figure needs drawing. Only matter does, and only where the first's is not.
 * @param {Figure} figure
 * @param {Track | undefined} twin
 * @param {Session} session
 */
function standsApart(figure, twin, { playback, stage, recording }) {
    const { look } = figure;
    if (!["solid", "tube", "sheet"].includes(look.form)) return false;
    if (!twin?.has(playback.frame)) return true;
    const other = new Figure(twin, playback.time, stage.space);
    const [size, otherSize] = [other.look, look].map((each, film) =>
        each.form === "solid" && each.mesh !== null ? recording.films[film].meshes[each.mesh].radius : 0,
    );
    const [ours, theirs] = [figure.rest, other.rest];
    return size !== otherSize || ours.length !== theirs.length || ours.some((step, index) => step !== theirs[index]);
}

/** One figure, and all that is needed to draw it. */
export class Brush {
    /**
     * @param {Picture} picture
     * @param {Session} session
     * @param {Film} film
     * @param {Figure} figure
     * @param {boolean} isGhost Whether it is of the second film, laid over the first.
     * @param {(point: Vector) => number} pixelAt
     */
    constructor(picture, session, film, figure, isGhost, pixelAt) {
        this.picture = picture;
        this.session = session;
        this.film = film;
        this.figure = figure;
        this.isGhost = isGhost;
        this.pixelAt = pixelAt;
    }

    /**
     * @param {Vector} color
     * @param {Partial<Paint>} changes
     * @returns {Paint}
     */
    paint(color, changes = {}) {
        const { track, isAsleep } = this.figure;
        const { recording } = this.session;
        const pick = track.number + (this.film === recording.films[0] ? 0 : OTHER_PICKS);
        const isSelected = this.picture.selected.includes(track);
        const paint = { color, alpha: 1, surface: SURFACE.plain, pick, isAsleep, isSelected, ...changes };
        return this.isGhost ? { ...paint, color: COLORS.other, isAsleep: false } : paint;
    }

    /**
     * A marking's size. It grows as the camera nears, but is never lost and never in the way.
     * @param {Vector} point
     * @param {number} pixels In the first view.
     */
    sizeAt(point, pixels) {
        const pixel = this.pixelAt(point);
        return pixels * clamp(this.session.stage.radius / 400, 0.7 * pixel, 2 * pixel);
    }
}

/** @param {Brush} brush */
function draw(brush) {
    const { look } = brush.figure;
    const { shown } = brush.session;
    switch (look.form) {
        case "solid":
            return drawSolid(brush, look);
        case "sheet":
            return drawSheet(brush, look);
        case "tube":
            return drawTube(brush, look);
        case "pins":
            return shown.links && drawPins(brush, look);
        case "joint":
            return shown.links && drawJoint(brush, look);
        case "anchor":
            return shown.links && drawAnchor(brush);
        case "link":
            return shown.links && drawLink(brush);
        case "markers":
            return shown.hooks && drawMarkers(brush, look);
        case "contacts":
            return shown.contacts && drawContacts(brush);
        case "water":
            return shown.areas && drawWater(brush);
        case "wind":
            return shown.areas && drawWind(brush);
    }
}
