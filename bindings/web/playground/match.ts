// One peer, or two over a simulated link.

import { IDLE, type Input } from "./input.js";
import { type Packet, Peer } from "./peer.js";

export interface Link {
    /** One way, in seconds. Each packet takes from half of it to one and a half times as long. */
    delay: number;
    /** The share of packets that is lost. */
    loss: number;
}

export class Match {
    readonly peers: Peer[];
    #inFlight: { packet: Packet; arrival: number }[] = [];
    #seconds = 0;

    constructor(
        scene: string,
        files: Record<string, Uint8Array>,
        players: number,
        readonly link: Link,
    ) {
        this.peers = Array.from({ length: players }, (_, player) => new Peer(scene, files, player, players));
    }

    get tick(): number {
        return Math.max(...this.peers.map((peer) => peer.world.tick));
    }

    /** The last tick that has been played, which is after the present if the match was rewound. */
    get end(): number {
        return Math.max(this.tick, this.peers[0].confirmed);
    }

    get oldest(): number {
        return Math.max(...this.peers.map((peer) => peer.oldest));
    }

    /** The last tick at which no peer's state rests on a guess. */
    get confirmed(): number {
        return Math.min(...this.peers.flatMap((peer) => [peer.confirmed, peer.world.tick]));
    }

    /** Plays one tick. After a rewind it plays what was played before, until a player does something. */
    frame(take: (player: number) => Input, isIdle: boolean): void {
        if (this.tick < this.end) {
            if (isIdle) return this.seek(this.tick + 1);
            this.peers.forEach((peer) => peer.forgetFuture());
        }
        this.#seconds += 1 / this.peers[0].world.tickRate;
        const arrived = this.#inFlight.filter(({ arrival }) => arrival <= this.#seconds).map(({ packet }) => packet);
        this.#inFlight = this.#inFlight.filter(({ arrival }) => arrival > this.#seconds);
        for (const peer of this.peers) {
            peer.receive(arrived.filter((packet) => packet.player !== peer.player));
            if (!peer.mustWait) peer.advance(take(peer.player));
            if (this.peers.length > 1 && Math.random() >= this.link.loss) {
                this.#inFlight.push({
                    packet: peer.packet(),
                    arrival: this.#seconds + this.link.delay * (0.5 + Math.random()),
                });
            }
        }
    }

    /** Delivers everything at once, so that all peers are at one confirmed tick. */
    settle(): void {
        const { tick, peers } = this;
        if (peers.length === 1) return;
        const exchange = () => peers.forEach((peer) => peer.receive([peers[1 - peer.player].packet()]));
        exchange();
        for (const peer of peers) while (peer.world.tick < tick) peer.advance(IDLE);
        exchange();
        this.#inFlight = [];
    }

    seek(tick: number): void {
        this.settle();
        const within = Math.min(Math.max(tick, this.oldest), this.end);
        this.peers.forEach((peer) => peer.seek(within));
    }

    /** From the start to the present. */
    replay(): Uint8Array<ArrayBuffer> {
        this.settle();
        return this.peers[0].world.recordedBytes();
    }

    dispose(): void {
        this.peers.forEach((peer) => peer.world.dispose());
    }
}
