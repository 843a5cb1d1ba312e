// What stands around the picture: the title, warnings, where two films part, and what the colours mean.

import { make, named, part, setText, swatch } from "#viewer/dom";
import { COLORS, TENSION_RAMP, css } from "#viewer/palette";
import { partingCard } from "#viewer/parting";
import { gridCell } from "#viewer/renderer";
import { quantity } from "#viewer/units";
/** @import { Session, Switch } from "#viewer/session" */

const HOOK_STATES = ["out of range", "in range", "attracting", "attached", "detachable"];

/** @type {{ name: Switch, label: string, key: string, forms: string[] }[]} */
export const SWITCHES = [
    { name: "links", label: "Links", key: "l", forms: ["pins", "joint", "anchor", "link"] },
    { name: "hooks", label: "Hooks", key: "h", forms: ["markers"] },
    { name: "contacts", label: "Contacts", key: "c", forms: ["contacts"] },
    { name: "areas", label: "Areas", key: "a", forms: ["water", "wind"] },
    { name: "xray", label: "X-ray", key: "x", forms: ["solid", "sheet"] },
];

export class Legend {
    #session;
    #looks;
    #buttons;
    #hookColors = "";

    /** @param {Session} session */
    constructor(session) {
        this.#session = session;
        const { recording, stage } = session;
        const titles = recording.films.map((film) => film.header.title);
        document.title = `${titles.join(" and ")} · tautline`;
        part("title").append(...titles.map((title, index) => named("span", index ? "other" : "", title)));
        part("notices").append(
            ...recording.films.flatMap((film) => film.header.warnings.map((text) => make("p", "warning", text))),
        );
        if (recording.parting) part("notices").append(partingCard(recording.parting));

        this.#looks = recording.films.flatMap((film) => film.header.looks);
        const forms = new Set(this.#looks.map((look) => String(look.form)));
        part("tension").hidden = !forms.has("tube");
        part("ramp").style.background = `linear-gradient(to right, ${TENSION_RAMP.map(css).join(", ")})`;
        part("scale").append(...[0, 0.25, 1].map((share) => make("span", "", quantity(share * stage.tension, "N"))));
        part("asleep").style.backgroundColor = css(COLORS.asleep);
        part("contact").style.backgroundColor = css(COLORS.contact);

        this.#buttons = SWITCHES.filter((each) => each.forms.some((form) => forms.has(form))).map(
            ({ name, label, key }) => {
                const button = make("button", "", label);
                part("reset").before(button);
                button.title = `${label} (${key.toUpperCase()})`;
                button.addEventListener(
                    "click",
                    () => ((session.shown[name] = !session.shown[name]), session.changed()),
                );
                return { name, button };
            },
        );
        part("reset").addEventListener("click", () => (session.resetCamera(), session.changed()));
        part("panels").addEventListener(
            "click",
            () => ((session.shown.panels = !session.shown.panels), session.changed()),
        );
    }

    update() {
        const { shown, selection, playback } = this.#session;
        document.body.classList.toggle("bare", !shown.panels);
        part("panels").ariaLabel = shown.panels ? "Hide the panels" : "Show the panels";
        this.#buttons.forEach(({ name, button }) => (button.ariaPressed = String(shown[name])));
        setText(part("grid"), `grid ${quantity(gridCell(this.#session), "m")}`);

        // Each group has its own colours. These are the selected one's, or the first's.
        const looks = [selection?.look(playback.frame), ...this.#looks];
        const colors =
            looks.map((look) => (look?.form === "markers" ? look.colors : [])).find((list) => list.length) ?? [];
        part("hooking").hidden = !shown.hooks || !colors.length;
        if (this.#hookColors === String(colors)) return;
        this.#hookColors = String(colors);
        const keys = colors.map((color, state) =>
            make("span", "", swatch(`rgb(${color.slice(0, 3).join(" ")})`), HOOK_STATES[state]),
        );
        part("hooking").replaceChildren(...keys);
    }
}
