// Numbers for people to read.

/** @type {Record<string, [number, string][]>} */
const MULTIPLES = {
    N: [
        [1e6, "MN"],
        [1e3, "kN"],
    ],
    "N·m": [
        [1e6, "MN·m"],
        [1e3, "kN·m"],
    ],
    kg: [[1e3, "t"]],
};

/**
 * Four digits at most, which is what the page holds of a reading.
 * @param {number} value
 */
export function digits(value) {
    return String(Number(Number(value.toPrecision(4)).toFixed(3)) || 0);
}

/**
 * @param {number} value
 * @param {string} unit
 */
export function quantity(value, unit) {
    if (Number.isNaN(value)) return "not known";
    const [size, name] = MULTIPLES[unit]?.find(([least]) => Math.abs(value) >= 0.99995 * least) ?? [1, unit];
    return `${digits(value / size)} ${name}`.trim();
}

/**
 * The next round number, for the end of a scale.
 * @param {number} value Above zero.
 */
export function roundUp(value) {
    const decade = 10 ** Math.floor(Math.log10(value));
    return decade * ([1, 1.2, 1.6, 2, 3, 4, 6, 8].find((step) => step * decade >= value) ?? 10);
}
