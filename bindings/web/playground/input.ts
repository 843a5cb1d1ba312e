// What a player does in a tick. It becomes commands by arithmetic that is the same on every machine.

import { type Id, sqrt, TautlineError, type Vec3, type World } from "tautline";

/** Pulls a body's centre of mass towards a place. */
export interface Drag {
    body: Id;
    goal: Vec3;
}

export type Action =
    { do: "cut"; rope: Id; along: number } | { do: "winch"; rope: Id; end: "start" | "end"; speed: number };

export interface Input {
    drag?: Drag;
    actions: Action[];
}

export const IDLE: Input = { actions: [] };

/** The hand is a critically damped spring of this rate, in rad/s, so that it feels the same for any mass. */
const RATE = 6;
/** The most that it accelerates a body, in m/s². */
const STRENGTH = 30;

function pull(world: World, { body, goal }: Drag): void {
    const { centerOfMass: at, velocity, mass } = world.body(body);
    const [x, y, z] = (["x", "y", "z"] as const).map(
        (axis) => RATE * (RATE * (goal[axis] - at[axis]) - 2 * velocity[axis]),
    );
    const scale = mass * Math.min(1, STRENGTH / sqrt(x * x + y * y + z * z));
    world.applyForce(body, { x: scale * x, y: scale * y, z: scale * z });
}

/** Runs a call, and gives the world's refusal if there is one. Every peer is refused alike. */
export function refusalOf(call: () => unknown): TautlineError | undefined {
    try {
        call();
    } catch (error) {
        if (error instanceof TautlineError && error.status !== "panic") return error;
        throw error;
    }
    return undefined;
}

export function applyInput(world: World, { drag, actions }: Input): TautlineError | undefined {
    const refusals = actions.map((action) =>
        refusalOf(() =>
            action.do === "cut"
                ? world.cut(action.rope, action.along)
                : world.winch(action.rope, action.speed, action.end),
        ),
    );
    return (drag && refusalOf(() => pull(world, drag))) ?? refusals.find(Boolean);
}
