/** The engine's module, compressed with gzip and written in base64. `build` makes it. */
export const WASM: string;
