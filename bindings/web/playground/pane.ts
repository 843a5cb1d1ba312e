// One peer's picture, and what is under a pointer in it.

import {
    BufferGeometry,
    DirectionalLight,
    HemisphereLight,
    Line,
    Line3,
    LineBasicMaterial,
    Mesh,
    MeshStandardMaterial,
} from "three";
import { type PerspectiveCamera, Raycaster, Scene, type Sphere, Vector2, Vector3, WebGLRenderer } from "three";
import type { Hit, Id, World } from "tautline";
import { WorldView } from "tautline/three";
import type { Drag } from "./input.js";

/** How far a finger may miss, in CSS pixels. */
const REACH = 22;
const CHOSEN = new MeshStandardMaterial({ color: 0x6fe0c8, roughness: 0.9 });

export class Pane {
    readonly view: WorldView;
    readonly canvas: HTMLCanvasElement;
    readonly #renderer: WebGLRenderer;
    readonly #scene = new Scene();
    readonly #sun = new DirectionalLight(0xffffff, 2.2);
    readonly #hand = new Line(new BufferGeometry(), new LineBasicMaterial({ color: 0xffffff, depthTest: false }));

    constructor(
        readonly root: HTMLElement,
        readonly camera: PerspectiveCamera,
        isChosen: (id: Id) => boolean,
    ) {
        this.canvas = root.querySelector("canvas")!;
        this.view = new WorldView({ material: (id) => (isChosen(id) ? CHOSEN : undefined) });
        this.#renderer = new WebGLRenderer({ canvas: this.canvas, antialias: true, alpha: true });
        this.#renderer.shadowMap.enabled = this.#sun.castShadow = true;
        this.#sun.shadow.mapSize.set(1024, 1024);
        this.#hand.frustumCulled = false;
        this.#scene.add(
            this.view,
            this.#hand,
            this.#sun,
            this.#sun.target,
            new HemisphereLight(0xdfeaff, 0x40382e, 1.4),
        );
    }

    /** Casts shadows within a sphere. */
    light({ center, radius }: Sphere): void {
        const { position, target, shadow } = this.#sun;
        target.position.copy(center);
        position.set(1, 3, 2).multiplyScalar(radius).add(center);
        const edge = 2 * radius;
        Object.assign(shadow.camera, { left: -edge, right: edge, top: edge, bottom: -edge, near: 0, far: 10 * radius });
        shadow.normalBias = radius / 100;
        shadow.camera.updateProjectionMatrix();
    }

    draw(world: World, drag: Drag | undefined, metresPerPixel: number): void {
        const size = [this.canvas.clientWidth, this.canvas.clientHeight].map((side) =>
            Math.round(side * Math.min(devicePixelRatio, 2)),
        );
        if (this.canvas.width !== size[0] || this.canvas.height !== size[1])
            this.#renderer.setSize(size[0], size[1], false);
        this.view.options.minRopeRadius = metresPerPixel;
        this.view.update(world);
        const held = drag && this.view.meshOf(drag.body);
        this.#hand.visible = Boolean(held);
        if (held) this.#hand.geometry.setFromPoints([held.position, new Vector3().copy(drag.goal)]);
        this.#renderer.render(this.#scene, this.camera);
    }

    ray(event: PointerEvent): Raycaster {
        const { left, top, width, height } = this.canvas.getBoundingClientRect();
        const caster = new Raycaster();
        caster.setFromCamera(
            new Vector2((2 * (event.clientX - left)) / width - 1, 1 - (2 * (event.clientY - top)) / height),
            this.camera,
        );
        return caster;
    }

    /** Where a point is on the page, or far off if it is behind the camera. */
    onPage(point: Vector3): Vector3 {
        const { left, top, width, height } = this.canvas.getBoundingClientRect();
        const { x, y, z } = point.clone().project(this.camera);
        return new Vector3(left + ((x + 1) * width) / 2, top + ((1 - y) * height) / 2, z > 1 ? 1e9 : 0);
    }

    /** The dynamic body under a pointer, or else one whose origin is within reach. */
    bodyAt(event: PointerEvent): Id | undefined {
        const loads = this.view.children.filter((mesh) => mesh.userData.role === "dynamic") as Mesh[];
        const gap = (mesh: Mesh) => this.onPage(mesh.position).distanceTo(new Vector3(event.clientX, event.clientY));
        const under = this.ray(event).intersectObjects(loads)[0]?.object;
        return (under ?? loads.filter((mesh) => gap(mesh) < REACH).sort((a, b) => gap(a) - gap(b))[0])?.userData.id;
    }

    /** The place on a rope that is nearest to a pointer, and within reach. */
    ropeAt(world: World, event: PointerEvent): Hit | undefined {
        const pointer = new Vector3(event.clientX, event.clientY);
        let [least, nearest]: [number, Vector3?] = [REACH];
        for (const rope of world.list("rope")) {
            const flat = world.points(rope);
            const points = Array.from({ length: flat.length / 3 }, (_, at) => new Vector3().fromArray(flat, 3 * at));
            const shown = points.map((point) => this.onPage(point));
            for (let at = 1; at < points.length; at++) {
                const segment = new Line3(shown[at - 1], shown[at]);
                const share = segment.closestPointToPointParameter(pointer, true) || 0;
                const gap = segment.at(share, new Vector3()).distanceTo(pointer);
                if (gap < least) [least, nearest] = [gap, points[at - 1].clone().lerp(points[at], share)];
            }
        }
        return nearest && world.nearest(nearest, 1, { bodies: false, ropes: true });
    }
}
