// Draws a world in three.js.

import {
    BufferAttribute,
    BufferGeometry,
    DoubleSide,
    Group,
    InterleavedBuffer,
    InterleavedBufferAttribute,
} from "three";
import { BoxGeometry, type Material, Mesh, MeshStandardMaterial, SphereGeometry } from "three";
import type { Id, Mesh as Triangles, World } from "./index.js";

/** What a mesh shows. */
export type Role = "dynamic" | "kinematic" | "fixed" | "sensor" | "rope" | "actor" | "water";

export interface ViewOptions {
    /** Picks an object's material in each update. Give `undefined` to keep the default. */
    material?: (id: Id, role: Role) => Material | undefined;
    /** Ropes are drawn at least so thick, since one that is thinner than a pixel breaks up. */
    minRopeRadius?: number;
}

/** A mesh for each body, rope, rod, cloth, soft body and area of water. Add it to a scene, and `update` it before each frame. */
export class WorldView extends Group {
    /** The defaults, which may be changed. */
    readonly materials: Record<Role, Material> = {
        dynamic: new MeshStandardMaterial({ color: 0xe08a3c, roughness: 0.6 }),
        kinematic: new MeshStandardMaterial({ color: 0x4f8fd0, roughness: 0.6 }),
        fixed: new MeshStandardMaterial({ color: 0x8d959e, roughness: 0.9, side: DoubleSide }),
        sensor: new MeshStandardMaterial({ color: 0x58c08a, transparent: true, opacity: 0.25, depthWrite: false }),
        rope: new MeshStandardMaterial({ color: 0xe9d9a8, roughness: 0.9 }),
        actor: new MeshStandardMaterial({ color: 0xc9524f, roughness: 0.8, side: DoubleSide }),
        water: new MeshStandardMaterial({ color: 0x3f8fc8, transparent: true, opacity: 0.35, depthWrite: false }),
    };
    readonly #cube = new BoxGeometry(2, 2, 2);
    readonly #meshes = new Map<Id, Mesh>();
    /** By shape key. Bodies with no shape share a small ball. */
    readonly #solids = new Map<bigint, BufferGeometry>();

    constructor(public options: ViewOptions = {}) {
        super();
    }

    /** An object's mesh, as of the last update. Its `userData.id` leads back. */
    meshOf(id: Id): Mesh | undefined {
        return this.#meshes.get(id);
    }

    /** Shows a world as it is now. It follows objects that come and go, also by a rollback. */
    update(world: World): void {
        const [bodies, ropes, actors] = [world.list("body"), world.list("rope"), world.list("actor")];
        const keys = bodies.map((id) => this.#showBody(world, id));
        for (const id of ropes) {
            const extra = (this.options.minRopeRadius ?? 0) - world.rope(id).radius;
            this.#showSurface(id, "rope", extra > 0 ? thickened(world.mesh(id), extra) : world.mesh(id));
        }
        for (const id of actors) this.#showSurface(id, "actor", world.mesh(id));
        const waters = world.list("area").filter((id) => world.area(id).isWater);
        for (const id of waters) this.#showWater(world, id);
        this.#keepOnly(new Set([...bodies, ...ropes, ...actors, ...waters]), new Set(keys));
    }

    /** Frees its geometry and its default materials. */
    override dispose(): void {
        this.#keepOnly(new Set(), new Set());
        this.#cube.dispose();
        Object.values(this.materials).forEach((material) => material.dispose());
    }

    #meshFor(id: Id, role: Role): Mesh {
        let mesh = this.#meshes.get(id);
        if (!mesh) {
            mesh = new Mesh(undefined, this.materials[role]);
            mesh.userData.id = id;
            this.#meshes.set(id, mesh);
            this.add(mesh);
        }
        mesh.userData.role = role;
        mesh.castShadow = mesh.receiveShadow = role !== "sensor" && role !== "water";
        mesh.material = this.options.material?.(id, role) ?? this.materials[role];
        return mesh;
    }

    #showBody(world: World, id: Id): bigint {
        const [body, key] = [world.body(id), world.shapeKey(id)];
        const mesh = this.#meshFor(id, body.isSensor ? "sensor" : body.kind);
        if (!this.#solids.has(key)) this.#solids.set(key, key ? geometryOf(world.mesh(id)) : new SphereGeometry(0.2));
        mesh.geometry = this.#solids.get(key)!;
        mesh.position.copy(body.position);
        mesh.quaternion.copy(body.rotation);
        return key;
    }

    #showWater(world: World, id: Id): void {
        const [mesh, area] = [this.#meshFor(id, "water"), world.area(id)];
        mesh.geometry = this.#cube;
        mesh.position.copy(area.position);
        mesh.quaternion.copy(area.rotation);
        mesh.scale.copy(area.halfExtents);
    }

    #showSurface(id: Id, role: Role, triangles: Triangles): void {
        const mesh = this.#meshFor(id, role);
        const { index, attributes } = mesh.geometry;
        const data = (attributes.position as InterleavedBufferAttribute | undefined)?.data;
        if (index?.count !== triangles.indices.length || data?.array.length !== triangles.vertices.length) {
            mesh.geometry.dispose();
            mesh.geometry = geometryOf(triangles);
            return;
        }
        data.array.set(triangles.vertices);
        index.array.set(triangles.indices);
        data.needsUpdate = index.needsUpdate = true;
        mesh.geometry.boundingSphere = mesh.geometry.boundingBox = null;
    }

    #keepOnly(ids: Set<Id>, keys: Set<bigint>): void {
        for (const [id, mesh] of this.#meshes) {
            if (ids.has(id)) continue;
            if (["rope", "actor"].includes(mesh.userData.role)) mesh.geometry.dispose();
            this.#meshes.delete(id);
            this.remove(mesh);
        }
        for (const [key, geometry] of this.#solids) {
            if (keys.has(key)) continue;
            geometry.dispose();
            this.#solids.delete(key);
        }
    }
}

function geometryOf({ vertices, indices }: Triangles): BufferGeometry {
    const data = new InterleavedBuffer(vertices, 8);
    return new BufferGeometry()
        .setIndex(new BufferAttribute(indices, 1))
        .setAttribute("position", new InterleavedBufferAttribute(data, 3, 0))
        .setAttribute("normal", new InterleavedBufferAttribute(data, 3, 3))
        .setAttribute("uv", new InterleavedBufferAttribute(data, 2, 6));
}

/** Moves each vertex out along its normal. */
function thickened(triangles: Triangles, extra: number): Triangles {
    const { vertices } = triangles;
    for (let at = 0; at < vertices.length; at += 8) {
        for (let axis = at; axis < at + 3; axis++) vertices[axis] += extra * vertices[axis + 3];
    }
    return triangles;
}
