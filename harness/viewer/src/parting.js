// The card that says where and why two sources part, in the words of `tautline diff`.

import { make, named } from "#viewer/dom";
/** @import { Difference, Finding, Parting } from "#viewer/format" */

/** @param {Parting} parting */
export function partingCard({ headline, findings }) {
    if (!findings.length) return make("p", "sentence", headline);
    const card = make("details", "", make("summary", "", make("span", "sentence", headline)), ...findings.map(finding));
    card.open = true;
    return card;
}

/** @param {Finding} found */
function finding({ text, differences, unlisted }) {
    const rows = differences.flatMap((difference, index) => {
        const { object } = difference;
        const isFirstOfObject = object && object !== differences[index - 1]?.object;
        return isFirstOfObject ? [named("h4", "", object), field(difference)] : [field(difference)];
    });
    if (unlisted) rows.push(make("div", "dim", `and ${unlisted} more fields, which tautline diff --all lists`));
    return make("section", "", make("h3", "sentence", text), ...rows);
}

/** @param {Difference} difference */
function field({ path, values }) {
    const [ours, theirs] = values.map((value, film) => make("span", film ? "other" : "", value ?? "(absent)"));
    return make("div", "field", make("span", "dim", path), ours, theirs);
}
