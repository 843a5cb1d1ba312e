// One player's machine. It guesses the others' inputs, and rolls back when a guess was wrong.

import { type Hash, type TautlineError, World } from "tautline";
import { applyInput, type Input, refusalOf } from "./input.js";

/** It waits rather than guess further ahead, in ticks. */
const MOST_GUESSED = 24;
/** The first slots hold the latest ticks. The others hold one tick in so many, for rewinding. */
const RECENT_SLOTS = MOST_GUESSED + 1;
const KEYFRAME_INTERVAL = 30;
const KEYFRAME_SLOTS = 240;

export interface Packet {
    player: number;
    /** The tick of the first input. It repeats all that have not been acknowledged, so any packet may be lost. */
    first: number;
    inputs: Input[];
    /** How many of the receiver's inputs the sender has. */
    acknowledged: number;
}

export class Peer {
    readonly world: World;
    /** By player and tick, as far as they are known. */
    readonly inputs: Input[][];
    readonly hashes: Hash[];
    rollbacks = 0;
    /** The first tick that it can still rewind to. */
    oldest = 0;
    refusal: TautlineError | undefined;
    #acknowledged = 0;

    constructor(
        scene: string,
        files: Record<string, Uint8Array>,
        readonly player: number,
        players: number,
    ) {
        this.world = new World(scene, files);
        this.world.startRecording();
        this.inputs = Array.from({ length: players }, () => []);
        this.hashes = [this.world.hash()];
    }

    /** Up to this tick nothing is a guess. */
    get confirmed(): number {
        return Math.min(...this.inputs.map((known) => known.length));
    }

    get mustWait(): boolean {
        return this.world.tick - this.confirmed >= MOST_GUESSED;
    }

    advance(input: Input): void {
        this.inputs[this.player].push(input);
        this.#simulateTo(this.world.tick + 1);
    }

    packet(): Packet {
        const { player } = this;
        const inputs = this.inputs[player].slice(this.#acknowledged);
        return { player, first: this.#acknowledged, inputs, acknowledged: this.inputs[1 - player].length };
    }

    receive(packets: Packet[]): void {
        const now = this.world.tick;
        let wrong = now;
        for (const { player, first, inputs, acknowledged } of packets) {
            const known = this.inputs[player];
            this.#acknowledged = Math.max(this.#acknowledged, acknowledged);
            for (const input of inputs.slice(known.length - first)) {
                // A drag is replaced when it changes, so one object means one value.
                if (input.actions.length > 0 || input.drag !== known.at(-1)?.drag)
                    wrong = Math.min(wrong, known.length);
                known.push(input);
            }
        }
        if (wrong === now) return;
        this.rollbacks++;
        this.world.load(wrong % RECENT_SLOTS);
        this.#simulateTo(now);
    }

    /** Goes to a confirmed tick, and keeps what comes after it. */
    seek(tick: number): void {
        const keyframe = Math.floor(Math.min(tick, this.confirmed - 1) / KEYFRAME_INTERVAL);
        if (tick < this.world.tick || keyframe * KEYFRAME_INTERVAL > this.world.tick) {
            this.world.load(RECENT_SLOTS + (keyframe % KEYFRAME_SLOTS));
        }
        this.#simulateTo(tick);
    }

    forgetFuture(): void {
        for (const known of this.inputs) known.length = this.world.tick;
        this.#acknowledged = this.world.tick;
    }

    #simulateTo(end: number): void {
        for (let tick = this.world.tick; tick < end; tick++) {
            this.world.save(tick % RECENT_SLOTS);
            if (tick % KEYFRAME_INTERVAL === 0) {
                this.world.save(RECENT_SLOTS + ((tick / KEYFRAME_INTERVAL) % KEYFRAME_SLOTS));
                this.oldest = Math.max(this.oldest, tick - (KEYFRAME_SLOTS - 1) * KEYFRAME_INTERVAL);
            }
            for (const known of this.inputs) {
                this.refusal =
                    applyInput(this.world, known[tick] ?? { drag: known.at(-1)?.drag, actions: [] }) ?? this.refusal;
            }
            this.refusal = refusalOf(() => this.world.step()) ?? this.refusal;
            this.hashes[tick + 1] = this.world.hash();
        }
    }
}
