// The scene's text, with line numbers and the place of an error.

import type { TautlineError } from "tautline";
import { element, setText } from "./dom.js";

export class Editor {
    readonly #text = element("text", HTMLTextAreaElement);
    readonly #numbers = element("numbers", HTMLElement);
    readonly #mark = element("mark", HTMLElement);
    readonly #error = element("error", HTMLElement);

    constructor() {
        this.#text.addEventListener("input", () => this.#number());
        this.#text.addEventListener("scroll", () => this.#follow());
    }

    get text(): string {
        return this.#text.value;
    }

    set text(text: string) {
        this.#text.value = text;
        this.#text.scrollTo(0, 0);
        this.#number();
    }

    /** Shows an error and puts the caret at it, or else clears the last one. */
    report(error?: TautlineError): void {
        setText(this.#error, error?.message ?? "");
        this.#mark.hidden = !error?.line;
        if (!error?.line) return;
        const lines = this.text.split("\n");
        // A column counts characters, and the caret UTF-16 units.
        const before = [
            ...lines.slice(0, error.line - 1),
            [...(lines[error.line - 1] ?? "")].slice(0, error.column - 1).join(""),
        ];
        const caret = before.join("\n").length;
        this.#mark.style.setProperty("--line", String(error.line - 1));
        this.#text.focus();
        this.#text.setSelectionRange(caret, caret);
        this.#text.scrollTop = (error.line - 1) * this.#mark.offsetHeight - this.#text.clientHeight / 2;
        this.#follow();
    }

    #number(): void {
        setText(
            this.#numbers,
            this.text
                .split("\n")
                .map((_, at) => at + 1)
                .join("\n"),
        );
        this.#mark.hidden = true;
    }

    #follow(): void {
        this.#numbers.style.translate = this.#mark.style.translate = `0 ${-this.#text.scrollTop}px`;
    }
}
