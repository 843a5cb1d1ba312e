/** The page's element with an id, which must be of a type. */
export function element<T extends HTMLElement>(id: string, type: new () => T): T {
    const found = document.getElementById(id);
    if (found instanceof type) return found;
    throw new Error(`the page has no ${type.name} called ${id}`);
}

export function setText(target: Element, text: string): void {
    if (target.textContent !== text) target.textContent = text;
}
