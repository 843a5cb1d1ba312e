// The panes, and the camera that they share.

import { Box3, MathUtils, PerspectiveCamera, Sphere, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Id } from "tautline";
import { setText } from "./dom.js";
import type { Drag } from "./input.js";
import type { Match } from "./match.js";
import { Pane } from "./pane.js";

const FIELD_OF_VIEW = 40;
const HALF_HEIGHT = Math.tan(MathUtils.degToRad(FIELD_OF_VIEW / 2));

export class Stage {
    readonly camera = new PerspectiveCamera(FIELD_OF_VIEW);
    readonly panes: Pane[];
    readonly orbit: OrbitControls;

    constructor(
        readonly root: HTMLElement,
        isChosen: (id: Id) => boolean,
    ) {
        this.panes = Array.from(root.querySelectorAll("figure"), (figure) => new Pane(figure, this.camera, isChosen));
        this.orbit = new OrbitControls(this.camera, root);
    }

    /** Looks at all that can move, with room for it to swing. */
    fit(match: Match): void {
        this.#layOut(match);
        const [{ view }, box] = [this.panes[0], new Box3()];
        view.update(match.peers[0].world);
        const moving = view.children.filter((mesh) => !["fixed", "water"].includes(mesh.userData.role));
        for (const mesh of moving.length > 0 ? moving : view.children) box.expandByObject(mesh);
        const sphere = box.isEmpty() ? new Sphere(new Vector3(), 5) : box.getBoundingSphere(new Sphere());
        sphere.radius = 1.3 * sphere.radius + 1;
        const distance = sphere.radius / (HALF_HEIGHT * Math.min(1, this.camera.aspect));
        this.camera.position.set(0.35, 0.3, 1).setLength(distance).add(sphere.center);
        [this.camera.near, this.camera.far] = [distance / 200, distance * 200];
        this.orbit.target.copy(sphere.center);
        this.orbit.update();
        this.panes.forEach((pane) => pane.light(sphere));
    }

    draw(match: Match, drags: (Drag | undefined)[]): void {
        this.#layOut(match);
        const { confirmed, peers } = match;
        const metresPerPixel =
            (2 * HALF_HEIGHT * this.orbit.getDistance()) / Math.max(1, this.panes[0].canvas.clientHeight);
        peers.forEach((peer, at) => {
            const { root } = this.panes[at];
            this.panes[at].draw(peer.world, drags[at], metresPerPixel);
            const counts = `Peer ${at + 1} · tick ${peer.world.tick} · rollbacks ${peer.rollbacks} · hash of tick ${confirmed}`;
            setText(root.querySelector("span")!, peers.length > 1 ? counts : `Hash of tick ${confirmed}`);
            setText(root.querySelector("code")!, peer.hashes[confirmed]);
        });
        const agree = peers.every((peer) => peer.hashes[confirmed] === peers[0].hashes[confirmed]);
        this.root.dataset.hashes = peers.length === 1 ? "" : agree ? "equal" : "different";
    }

    #layOut(match: Match): void {
        this.panes.forEach((pane, at) => (pane.root.hidden = at >= match.peers.length));
        const { clientWidth, clientHeight } = this.panes[0].canvas;
        this.camera.aspect = Math.max(1, clientWidth) / Math.max(1, clientHeight);
        this.camera.updateProjectionMatrix();
    }
}
