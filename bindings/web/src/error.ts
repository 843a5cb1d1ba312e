export const STATUSES = [
    "ok",
    "null",
    "missing",
    "short_buffer",
    "bad_text",
    "invalid",
    "bad_bytes",
    "desync",
    "skipped",
    "panic",
] as const;

/**
 * Why a call failed. It has then changed nothing, with two exceptions. After `skipped` the world has made its step,
 * but refused a command of its scene. After `panic` every world is lost, until `init` is called again.
 */
export type Status = Exclude<(typeof STATUSES)[number], "ok">;

export class TautlineError extends Error {
    override name = "TautlineError";

    /** `line` and `column` are the place in a text, from 1, or else 0. */
    constructor(
        readonly status: Status,
        message: string,
        readonly line = 0,
        readonly column = 0,
    ) {
        super(message);
    }
}
