// The panel that lists the objects, and shows the values of the one that is selected.

import { find, make, onScrub, part, setText } from "#viewer/dom";
import { Figure, Space } from "#viewer/figure";
import { drawPlot } from "#viewer/plot";
import { digits, quantity } from "#viewer/units";
/** @import { Session } from "#viewer/session" */
/** @import { Track } from "#viewer/track" */

/** A longer list would be slow to open. The rest can be clicked, or named in the address. */
const MOST_LISTED = 2000;
/** A value with more letters may be cut short, and is whole under the pointer. */
const LONG_VALUE = 30;
/** In pixels: the heading, the plot and a few rows. */
const LEAST_HEIGHT = 180;

/**
 * Each of an object's values by its label.
 * @param {Track | undefined} track
 * @param {number} frame
 * @returns {Map<string, string>}
 */
function describe(track, frame) {
    if (!track?.has(frame)) return new Map([["state", track && frame > track.last ? "gone" : "not there"]]);
    const figure = new Figure(track, frame, new Space());
    const { look, isAsleep, isOff } = figure;
    const off = look.form === "pins" || look.form === "joint" ? "broken" : "disabled";
    const rows = new Map(isOff || isAsleep ? [["state", isOff ? off : "asleep"]] : [["state", "active"]]);
    for (const { label, unit, values } of track.readings(frame)) {
        rows.set(label, values.length > 1 ? `${values.map(digits).join(", ")} ${unit}` : quantity(values[0], unit));
    }
    if (look.form === "solid") {
        rows.set(
            "position",
            `${figure
                .point()
                .map((metres) => Number(metres.toFixed(3)))
                .join(", ")} m`,
        );
        rows.set("rotation", figure.turn().map(digits).join(", "));
    }
    for (const [label, text] of look.facts) rows.set(label, rows.has(label) ? `${rows.get(label)}, ${text}` : text);
    return rows;
}

/** Folds the card of differences, if the two together would leave no value in sight. */
function makeRoom() {
    const card = part("notices").querySelector("details");
    if (card && part("details").clientHeight < LEAST_HEIGHT) card.open = false;
}

export class Inspector {
    #session;
    #list = find("objects", HTMLSelectElement);
    #values = find("values", HTMLTableElement);
    #plot = find("plot", HTMLCanvasElement);
    /** @type {Map<Track | undefined, HTMLOptionElement>} */
    #options = new Map();
    /** @type {Track | undefined} What room was last made for, and in how wide a window. */
    #selection;
    #width = 0;
    /** What the rows and the plot were last made from. */
    #labels = "";
    /** @type {unknown[]} */
    #plotted = [];

    /** @param {Session} session */
    constructor(session) {
        this.#session = session;
        const [first, second] = session.recording.films;
        const others = second?.tracks.filter((track) => !first.twinOf(track, 0)) ?? [];
        this.#options.set(undefined, this.#list.options[0]);
        first.tracks
            .concat(others)
            .slice(0, MOST_LISTED)
            .forEach((track) => this.#option(track));
        this.#list.addEventListener("change", () => {
            session.select([...this.#options].find(([, option]) => option.selected)?.[0]);
            session.changed();
        });
        part("follow").addEventListener(
            "click",
            () => ((session.isFollowing = !session.isFollowing), session.changed()),
        );
        onScrub(this.#plot, (share) => (session.playback.seek(share * session.recording.lastFrame), session.changed()));
    }

    /** @param {Track | undefined} track */
    #option(track) {
        const known = this.#options.get(track);
        if (known || !track) return known ?? this.#list.options[0];
        const groups = [...this.#list.querySelectorAll("optgroup")];
        const group = groups.find(({ label }) => label === track.kind) ?? this.#list.appendChild(make("optgroup", ""));
        group.label = track.kind;
        const option = group.appendChild(new Option(track.label));
        this.#options.set(track, option);
        return option;
    }

    update() {
        const { selection, selected, playback, recording, isFollowing } = this.#session;
        const option = this.#option(selected.find(Boolean));
        if (!option.selected) option.selected = true;
        part("details").hidden = !selection;
        const needsRoom = selection !== this.#selection || innerWidth !== this.#width;
        [this.#selection, this.#width] = [selection, innerWidth];
        if (!selection) return;
        setText(part("name"), selection.key);
        part("name").title = selection.key;
        setText(part("kind"), selection.key === selection.id ? "" : selection.id);
        part("follow").ariaPressed = String(isFollowing);
        part("playhead").style.left = `${(100 * playback.time) / (recording.lastFrame || 1)}%`;

        const readings = selection.looks.flatMap(({ look }) => look.readings);
        const plotted = readings.find(([label]) => label === this.#session.plotted) ?? readings.at(0);
        this.#showValues(
            selected.map((track) => describe(track, playback.frame)),
            readings.map(([label]) => label),
            plotted?.[0],
        );
        part("chart").hidden = !plotted;
        if (plotted) this.#showPlot(selected, plotted[0], plotted[1]);
        if (needsRoom) makeRoom();
    }

    /**
     * @param {Map<string, string>[]} columns One for each film.
     * @param {string[]} plottable
     * @param {string | undefined} plotted
     */
    #showValues(columns, plottable, plotted) {
        const labels = [...new Set(columns.flatMap((column) => [...column.keys()]))];
        // The rows stay while it plays, so that a click on one is not lost.
        if (this.#labels !== String(labels)) {
            this.#labels = String(labels);
            this.#values.replaceChildren(...labels.map((label) => this.#row(label, plottable.includes(label))));
        }
        labels.forEach((label, index) => {
            const row = this.#values.rows[index];
            const [ours, theirs] = columns.map((column) => column.get(label) ?? "none");
            row.classList.toggle("plotted", label === plotted);
            row.title = ours.length > LONG_VALUE ? ours : "";
            setText(row.cells[1].children[0], ours);
            setText(row.cells[1].children[1], theirs === undefined || theirs === ours ? "" : theirs);
        });
    }

    /**
     * @param {string} label
     * @param {boolean} isPlottable
     */
    #row(label, isPlottable) {
        const heading = isPlottable ? make("button", "", label) : make("span", "", label);
        if (isPlottable)
            heading.addEventListener("click", () => ((this.#session.plotted = label), this.#session.changed()));
        return make("tr", "", make("th", "", heading), make("td", "", make("div", ""), make("div", "other")));
    }

    /**
     * @param {(Track | undefined)[]} tracks
     * @param {string} label
     * @param {string} unit
     */
    #showPlot(tracks, label, unit) {
        const inputs = [...tracks, label, this.#plot.clientWidth];
        if (inputs.every((input, index) => input === this.#plotted[index])) return;
        this.#plotted = inputs;
        setText(part("caption"), `${label} over time`);
        const series = (/** @type {Track | undefined} */ track, /** @type {string | undefined} */ reading) =>
            reading ? track?.series(reading, this.#session.recording.lastFrame + 1) : undefined;
        const owner = tracks.find(Boolean);
        const limit = owner?.looks.flatMap(({ look }) => look.limits).find(([reading]) => reading === label)?.[1];
        const hasLimit = drawPlot(
            this.#plot,
            tracks.map((track) => series(track, label)),
            series(owner, limit),
            unit,
        );
        setText(part("limit"), hasLimit && limit ? limit : "");
    }
}
