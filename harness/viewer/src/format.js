// The page's data, as `harness/src/view` writes it. `figure.rs` there lists the numbers of each form.

export const STEPS = 1e4;
export const ROTATION_STEPS = 1e5;
export const READING_STEPS = 16384;
/** In place of a reading that cannot be known. */
export const UNKNOWN = 1 << 24;
export const SHADE_STEPS = 16;
export const MESH_STEPS = 1e5;
export const BLOCK_FRAMES = 64;
export const HASH_BYTES = 16;

/** The flags in a frame's first number. */
export const ASLEEP = 1;
export const OFF = 2;

/**
 * @typedef {{ form: "solid", mesh: number | null, finish: "dynamic" | "kinematic" | "fixed" | "sensor" }} SolidForm
 * @typedef {{ form: "tube", stranded: boolean }} TubeForm
 * @typedef {{ form: "sheet", mesh: number }} SheetForm
 * @typedef {{ form: "pins", to_world: boolean }} PinsForm
 * @typedef {{ form: "joint", hinges: boolean, slides: boolean, limited: boolean, coned: boolean }} JointForm
 * @typedef {{ form: "markers", colors: number[][] }} MarkersForm
 * @typedef {{ form: "anchor" | "link" | "water" | "wind" | "contacts" }} PlainForm
 * @typedef {SolidForm | TubeForm | SheetForm | PinsForm | JointForm | MarkersForm | PlainForm} Form
 * @typedef {Form & {
 *     name: string,
 *     facts: [label: string, text: string][],
 *     readings: [label: string, unit: string, count: number][],
 *     limits: [reading: string, limit: string][],
 * }} Look
 */

/**
 * Frames count from the page's first tick.
 *
 * @typedef {object} TrackHeader
 * @property {string} id
 * @property {number} first
 * @property {number} count
 * @property {[frame: number, look: number][]} looks
 * @property {number[]} blocks
 *
 * @typedef {object} FilmHeader
 * @property {string} title
 * @property {string[]} warnings
 * @property {number} first
 * @property {number} count
 * @property {[number, number, number]} gravity
 * @property {number} seconds From tick 0 to its first frame.
 * @property {[frame: number, rate: number][]} rates
 * @property {[frame: number, type: string, name: string, other: string][]} events
 * @property {number} meshes
 * @property {Look[]} looks
 * @property {TrackHeader[]} tracks
 *
 * @typedef {{ object: string, path: string, values: (string | null)[] }} Difference
 * @typedef {{ text: string, differences: Difference[], unlisted: number }} Finding
 * @typedef {{ frame: number | null, headline: string, findings: Finding[] }} Parting
 * @typedef {{ first_tick: string, films: FilmHeader[], parting: Parting | null }} Header
 */
