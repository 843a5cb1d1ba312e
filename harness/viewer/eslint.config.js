import js from "@eslint/js";

export default [
    js.configs.recommended,
    {
        rules: {
            // The type checker knows the browser's and Node's names.
            "no-undef": "off",
            eqeqeq: "error",
            "no-shadow": "error",
            "no-var": "error",
            "prefer-const": "error",
            // A name from a replay must never be parsed as markup.
            "no-restricted-properties": [
                "error",
                ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
            ],
        },
    },
];
