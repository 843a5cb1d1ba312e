// Turns pointers and the winch's buttons into inputs. Each pane is one player's.

import { Plane, Vector3 } from "three";
import { type Id, idText, type World } from "tautline";
import { element, setText } from "./dom.js";
import type { Action, Drag, Input } from "./input.js";
import type { Stage } from "./stage.js";

interface Grip {
    player: number;
    body: Id;
    /** The pointer moves in this plane, which faces the camera. */
    plane: Plane;
    offset: Vector3;
}

export class Hands {
    readonly drags: (Drag | undefined)[] = [];
    /** Whoever last touched a pane, and so works the winch. */
    #player = 0;
    readonly #actions: Action[][] = [[], []];
    /** By pointer. */
    readonly #grips = new Map<number, Grip>();
    readonly #ropes = element("rope", HTMLSelectElement);
    readonly #cutting = element("cut", HTMLInputElement);
    #listed = "";

    /** `worlds` gives each player's. `began` is called when a player does something. */
    constructor(
        private readonly stage: Stage,
        private readonly worlds: () => World[],
        private readonly began: () => void,
    ) {
        // In the capture phase, so that the camera does not also take a pointer that has hit something.
        stage.root.addEventListener(
            "pointerdown",
            (event) => this.#press(event) && event.stopImmediatePropagation(),
            true,
        );
        stage.root.addEventListener("pointermove", (event) => this.#move(event));
        for (const type of ["pointerup", "pointercancel"] as const)
            stage.root.addEventListener(type, (event) => this.#release(event));
        for (const button of document.querySelectorAll<HTMLButtonElement>("[data-speed]")) {
            button.addEventListener("click", () => {
                const end = element("end", HTMLSelectElement).value as "start" | "end";
                this.#act({ do: "winch", rope: this.rope, end, speed: Number(button.dataset.speed) });
            });
        }
    }

    /** The one that the winch works on. */
    get rope(): Id {
        return BigInt(this.#ropes.value);
    }

    get isIdle(): boolean {
        return !this.drags.some(Boolean) && this.#actions.every((actions) => actions.length === 0);
    }

    take(player: number): Input {
        return { drag: this.drags[player], actions: this.#actions[player].splice(0) };
    }

    reset(): void {
        this.#player = this.drags.length = 0;
        this.#actions.forEach((actions) => actions.splice(0));
        this.#grips.clear();
    }

    listRopes(): void {
        const world = this.worlds()[this.#player];
        const ropes = world.list("rope").map((id) => [world.name(id) || idText(id), String(id)]);
        element("winch", HTMLFieldSetElement).disabled = ropes.length === 0;
        if (this.#listed !== JSON.stringify(ropes)) {
            const { value } = this.#ropes;
            this.#listed = JSON.stringify(ropes);
            this.#ropes.replaceChildren(...ropes.map(([name, id]) => new Option(name, id, false, id === value)));
        }
        const rope = ropes.length > 0 && world.rope(this.rope);
        const reading = rope ? `${rope.restLength.toFixed(2)} m, ${(rope.startTension / 1000).toFixed(2)} kN` : "";
        setText(element("reading", HTMLElement), reading);
    }

    #act(action: Action): void {
        this.#actions[this.#player].push(action);
        this.began();
    }

    /** Tells whether it hit something. */
    #press(event: PointerEvent): boolean {
        const player = this.stage.panes.findIndex((pane) => pane.canvas === event.target);
        if (player < 0 || event.button !== 0) return false;
        const [pane, world] = [this.stage.panes[(this.#player = player)], this.worlds()[player]];
        const body = this.#cutting.checked ? undefined : pane.bodyAt(event);
        if (body === undefined) {
            const hit = pane.ropeAt(world, event);
            if (hit && this.#cutting.checked) this.#act({ do: "cut", rope: hit.id, along: hit.along });
            else if (hit) this.#ropes.value = String(hit.id);
            return hit !== undefined && this.#cutting.checked;
        }
        const center = new Vector3().copy(world.body(body).centerOfMass);
        const plane = new Plane().setFromNormalAndCoplanarPoint(pane.camera.getWorldDirection(new Vector3()), center);
        const offset = center.clone().sub(pane.ray(event).ray.intersectPlane(plane, new Vector3()) ?? center);
        this.#grips.set(event.pointerId, { player, body, plane, offset });
        pane.canvas.setPointerCapture(event.pointerId);
        this.#move(event);
        this.began();
        return true;
    }

    #move(event: PointerEvent): void {
        const grip = this.#grips.get(event.pointerId);
        const point = grip && this.stage.panes[grip.player].ray(event).ray.intersectPlane(grip.plane, new Vector3());
        if (point) this.drags[grip.player] = { body: grip.body, goal: point.add(grip.offset) };
    }

    #release(event: PointerEvent): void {
        const grip = this.#grips.get(event.pointerId);
        if (grip) this.drags[grip.player] = undefined;
        this.#grips.delete(event.pointerId);
    }
}
