// Making and finding elements. Text is only ever added as text, so a name cannot become markup.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function find(id, type) {
    const element = document.getElementById(id);
    if (!(element instanceof type)) throw new Error(`the page has no #${id}`);
    return element;
}

/** @param {string} id */
export const part = (id) => find(id, HTMLElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function make(tag, className, ...children) {
    const element = document.createElement(tag);
    element.className = className;
    element.append(...children);
    return element;
}

/**
 * An element whose text may be too long to show, and is whole under the pointer.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {string} text
 */
export function named(tag, className, text) {
    return Object.assign(make(tag, className, text), { title: text });
}

/** @param {string} color */
export function swatch(color) {
    const element = make("i", "swatch");
    element.style.backgroundColor = color;
    return element;
}

/**
 * Leaves the same text alone, so that it can be selected and copied.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
    if (element.textContent !== text) element.textContent = text;
}

/**
 * Gives a canvas the screen's pixels, up to two for each of the page's.
 * @param {HTMLCanvasElement} canvas
 */
export function sharpen(canvas) {
    const ratio = Math.min(devicePixelRatio, 2);
    const [width, height] = [Math.max(canvas.clientWidth, 1), Math.max(canvas.clientHeight, 1)];
    if (canvas.width !== Math.round(width * ratio)) canvas.width = Math.round(width * ratio);
    if (canvas.height !== Math.round(height * ratio)) canvas.height = Math.round(height * ratio);
    return { width, height, ratio };
}

/**
 * A blank canvas to draw on in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function sketch(canvas) {
    const { width, height, ratio } = sharpen(canvas);
    const pen = canvas.getContext("2d");
    if (!pen) throw new Error("a canvas cannot be drawn on");
    pen.reset();
    pen.scale(ratio, ratio);
    return { pen, width, height };
}

/**
 * Calls back with how far along an element the pointer is, from 0 to 1, while it is held down on it.
 * @param {HTMLElement} element
 * @param {(share: number) => void} scrub
 */
export function onScrub(element, scrub) {
    const act = (/** @type {PointerEvent} */ event) => {
        if (event.type === "pointerdown") element.setPointerCapture(event.pointerId);
        if (element.hasPointerCapture(event.pointerId)) scrub(event.offsetX / element.clientWidth);
    };
    element.addEventListener("pointerdown", act);
    element.addEventListener("pointermove", act);
}
