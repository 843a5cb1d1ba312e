import { init, TautlineError } from "tautline";
import { element, setText } from "./dom.js";
import { Editor } from "./editor.js";
import { Hands } from "./hands.js";
import { Match } from "./match.js";
import { Stage } from "./stage.js";

/** The build puts them in: each scene's text, and each model in base64. */
declare const SAMPLES: { scenes: Record<string, string>; models: Record<string, string> };

/** A machine that cannot keep up runs slowly, and stays responsive. In milliseconds. */
const MOST_WORK_IN_A_FRAME = 12;
const MOST_OWED = 250;

const status = element("status", HTMLElement);
addEventListener("error", ({ message }) => setText(status, `The playground has stopped: ${message}`));
await init();

const [samples, timeline] = [element("sample", HTMLSelectElement), element("timeline", HTMLInputElement)];
const [twoPeers, editing] = [element("peers", HTMLInputElement), element("edit", HTMLInputElement)];
const [delay, loss] = [element("delay", HTMLInputElement), element("loss", HTMLInputElement)];
const playButton = element("play", HTMLButtonElement);

const files = Object.fromEntries(
    Object.entries(SAMPLES.models).map(([name, text]) => [
        name,
        Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)),
    ]),
);
/** With the edits that were made to each. */
const texts = new Map(Object.entries(SAMPLES.scenes));
const link = { delay: 0, loss: 0 };
const editor = new Editor();
const stage = new Stage(element("stage", HTMLElement), (id) => id === hands.rope);
const hands: Hands = new Hands(
    stage,
    () => match.peers.map((peer) => peer.world),
    () => play(true),
);
/** The last text that was a valid scene. */
let running = "[world]";
let match = new Match(running, files, 1, link);
let [isPlaying, isStale, owed, lastTime] = [true, true, 0, performance.now()];

function play(wanted: boolean): void {
    isPlaying = wanted;
    if (!wanted) match.settle();
    setText(playButton, wanted ? "Pause" : "Play");
}

/** A text with an error leaves the match as it is. */
function start(text: string): boolean {
    try {
        const next = new Match(text, files, twoPeers.checked ? 2 : 1, link);
        match.dispose();
        [match, running] = [next, text];
    } catch (error) {
        if (!(error instanceof TautlineError)) throw error;
        editing.checked = true;
        editor.report(error);
        return false;
    }
    hands.reset();
    setText(status, "");
    stage.fit(match);
    play(true);
    return true;
}

function run(): void {
    if (start(editor.text)) editor.report();
}

function openSample(): void {
    editor.text = texts.get(samples.value)!;
    run();
}

function readLink(): void {
    Object.assign(link, { delay: delay.valueAsNumber / 1000, loss: loss.valueAsNumber / 100 });
    setText(element("delay-shown", HTMLElement), `${delay.value} ms`);
    setText(element("loss-shown", HTMLElement), `${loss.value}%`);
}

function saveReplay(): void {
    const href = URL.createObjectURL(new Blob([match.replay()]));
    const download = `${samples.value}.replay`;
    Object.assign(document.createElement("a"), { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    setText(status, `${download} holds ${match.tick} ticks.`);
}

function frame(time: number): void {
    owed = isPlaying ? Math.min(owed + time - lastTime, MOST_OWED) : 0;
    lastTime = time;
    const [period, began] = [1000 / match.peers[0].world.tickRate, performance.now()];
    for (; owed >= period && performance.now() - began < MOST_WORK_IN_A_FRAME; owed -= period) {
        match.frame((player) => hands.take(player), hands.isIdle);
        isStale = true;
    }
    if (isStale) show();
    isStale = false;
    requestAnimationFrame(frame);
}

function show(): void {
    for (const peer of match.peers) {
        if (peer.refusal) setText(status, `Refused: ${peer.refusal.message}`);
        peer.refusal = undefined;
    }
    hands.listRopes();
    stage.draw(match, hands.drags);
    Object.assign(timeline, { min: match.oldest, max: match.end, value: match.tick });
    setText(element("tick", HTMLElement), String(match.tick));
}

const listeners: [string, string, (event: Event) => void][] = [
    ["sample", "change", openSample],
    ["text", "input", () => texts.set(samples.value, editor.text)],
    [
        "text",
        "keydown",
        (event) => event instanceof KeyboardEvent && event.key === "Enter" && (event.ctrlKey || event.metaKey) && run(),
    ],
    ["run", "click", run],
    ["restart", "click", () => start(running)],
    ["peers", "change", () => start(running)],
    ["play", "click", () => play(!isPlaying)],
    ["fit", "click", () => stage.fit(match)],
    ["save", "click", saveReplay],
    ["link", "input", readLink],
    ["timeline", "pointerdown", () => play(false)],
    ["timeline", "input", () => (play(false), match.seek(timeline.valueAsNumber))],
];
for (const [id, type, listener] of listeners) element(id, HTMLElement).addEventListener(type, listener);

// While it is paused, it draws only when something may have changed.
const redraw = () => (isStale = true);
for (const type of ["click", "input", "change", "keydown"]) addEventListener(type, redraw);
stage.orbit.addEventListener("change", redraw);
new ResizeObserver(redraw).observe(stage.root);

samples.append(...Array.from(texts.keys(), (name) => new Option(name, name, false, name === "gantry")));
readLink();
openSample();
requestAnimationFrame(frame);
