// Draws a picture: the sun's shadows, the backdrop, and the layers in turn. It also finds what is under a click.

import { LENS, byColumns } from "#viewer/camera";
import { Buffers, Program } from "#viewer/gpu";
import * as shaders from "#viewer/shaders";
import { Y, cross, dot, rotate, scale, unit } from "#viewer/vector";
/** @import { Uniforms } from "#viewer/gpu" */
/** @import { Layer } from "#viewer/layer" */
/** @import { Picture } from "#viewer/picture" */
/** @import { Session } from "#viewer/session" */

const SHADOW_SIZE = 2048;
/** A click takes the nearest thing within this many pixels, since a rope is hard to hit. */
const PICK_REACH = 7;
const PICK_SIZE = 2 * PICK_REACH + 1;
/** How strongly each face shows through what hides it. */
const HIDDEN_MATTER = 0.13;
const HIDDEN_MARKINGS = 0.26;

/**
 * The distance between the ground's lines, in metres.
 * @param {Session} session
 */
export function gridCell({ camera }) {
    return 10 ** Math.floor(Math.log10(camera.distance / 6));
}

/** @param {Session} session */
function surroundings(session) {
    const { camera, stage } = session;
    const cell = gridCell(session);
    return {
        eye: camera.frame.eye,
        pool: [camera.target[0], stage.ground, camera.target[2]],
        poolRadius: Math.max(0.9 * camera.distance, stage.radius),
        gridOrigin: rotate(stage.space.upright, stage.space.origin).map((part) => part % (10 * cell)),
        cell,
    };
}

export class Renderer {
    #gl;
    #buffers;
    #programs;
    #shadows;
    #shadowTarget;
    #pickTarget;

    /** @param {WebGL2RenderingContext} gl */
    constructor(gl) {
        this.#gl = gl;
        this.#buffers = new Buffers(gl);
        const program = (/** @type {string} */ fragment) => new Program(gl, shaders.SURFACE_VERTEX, fragment);
        this.#programs = {
            surface: program(shaders.SURFACE_FRAGMENT),
            edge: new Program(gl, shaders.EDGE_VERTEX, shaders.EDGE_FRAGMENT),
            depth: program(shaders.DEPTH_FRAGMENT),
            pick: program(shaders.PICK_FRAGMENT),
            backdrop: new Program(gl, shaders.BACKDROP_VERTEX, shaders.BACKDROP_FRAGMENT),
        };

        this.#shadows = gl.createTexture();
        gl.bindTexture(gl.TEXTURE_2D, this.#shadows);
        gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, SHADOW_SIZE, SHADOW_SIZE);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
        this.#shadowTarget = gl.createFramebuffer();
        gl.bindFramebuffer(gl.FRAMEBUFFER, this.#shadowTarget);
        gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, this.#shadows, 0);

        this.#pickTarget = gl.createFramebuffer();
        gl.bindFramebuffer(gl.FRAMEBUFFER, this.#pickTarget);
        for (const [format, role] of [
            [gl.RGBA8, gl.COLOR_ATTACHMENT0],
            [gl.DEPTH_COMPONENT24, gl.DEPTH_ATTACHMENT],
        ]) {
            const storage = gl.createRenderbuffer();
            gl.bindRenderbuffer(gl.RENDERBUFFER, storage);
            gl.renderbufferStorage(gl.RENDERBUFFER, format, PICK_SIZE, PICK_SIZE);
            gl.framebufferRenderbuffer(gl.FRAMEBUFFER, role, gl.RENDERBUFFER, storage);
        }
        gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
        gl.enable(gl.POLYGON_OFFSET_FILL);
    }

    /**
     * @param {Picture} picture
     * @param {Session} session
     */
    draw(picture, session) {
        const gl = this.#gl;
        const { camera } = session;
        const { scenery, matter, glass, markings } = picture;
        picture.layers.forEach((layer) => this.#buffers.upload(layer));
        const light = { ...this.#castShadows(picture, session), ...surroundings(session) };
        const toClip = camera.matrix();
        this.#programs.surface.use({ ...light, toClip, pixelRatio: gl.drawingBufferHeight / camera.height });
        this.#programs.edge.use({ toClip, eye: light.eye, pixelSlope: (2 * LENS) / camera.height });

        this.#begin(null, gl.drawingBufferWidth, gl.drawingBufferHeight);
        this.#drawBackdrop(session, light);
        gl.enable(gl.BLEND);
        gl.polygonOffset(0, 0);
        this.#drawLayer(scenery, true);
        this.#drawHidden(matter, HIDDEN_MATTER);
        this.#drawLayer(matter, true);
        // Glass wins where it lies on matter, as the second film does where it has barely parted.
        gl.polygonOffset(0, -16);
        this.#drawLayer(glass, false);
        this.#drawHidden(markings, HIDDEN_MARKINGS);
        this.#drawLayer(markings, true);
    }

    /**
     * @param {Layer} layer
     * @param {boolean} isOpaque
     */
    #drawLayer(layer, isOpaque) {
        this.#gl.depthMask(isOpaque);
        this.#programs.surface.use({ fade: 1 });
        this.#buffers.drawFaces(layer);
        this.#gl.depthMask(false);
        this.#programs.edge.use({});
        this.#buffers.drawEdges(layer);
    }

    /**
     * Draws the parts of a layer that lie behind what has been drawn so far.
     * @param {Layer} layer
     * @param {number} fade
     */
    #drawHidden(layer, fade) {
        const gl = this.#gl;
        gl.depthMask(false);
        gl.depthFunc(gl.GREATER);
        this.#programs.surface.use({ fade });
        this.#buffers.drawFaces(layer);
        gl.depthFunc(gl.LEQUAL);
    }

    /**
     * @param {WebGLFramebuffer | null} target
     * @param {number} width
     * @param {number} height
     */
    #begin(target, width, height) {
        const gl = this.#gl;
        gl.bindFramebuffer(gl.FRAMEBUFFER, target);
        gl.viewport(0, 0, width, height);
        gl.disable(gl.BLEND);
        gl.enable(gl.DEPTH_TEST);
        gl.depthMask(true);
        gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    }

    /**
     * The map covers what the camera sees, so shadows are as sharp from near as from far.
     * @param {Picture} picture
     * @param {Session} session
     */
    #castShadows(picture, { camera, stage, sun }) {
        const radius = 1.25 ** Math.ceil(Math.log(1.5 * camera.distance * Math.max(...camera.spread)) / Math.log(1.25));
        const shadowTexel = (2 * radius) / SHADOW_SIZE;
        const right = unit(cross(Y, sun));
        // Moving by whole texels keeps a shadow's edge from crawling.
        const rows = [right, cross(sun, right)].map((axis) => [
            ...scale(axis, 1 / radius),
            (-Math.round(dot(axis, camera.target) / shadowTexel) * shadowTexel) / radius,
        ]);
        const depth = 4 * radius + 2 * stage.reach;
        const toShadow = byColumns([
            ...rows,
            [...scale(sun, -1 / depth), dot(sun, camera.target) / depth],
            [0, 0, 0, 1],
        ]);
        this.#begin(this.#shadowTarget, SHADOW_SIZE, SHADOW_SIZE);
        this.#gl.polygonOffset(2, 4);
        this.#programs.depth.use({ toClip: toShadow });
        [picture.scenery, picture.matter].forEach((layer) => this.#buffers.drawFaces(layer));
        return { sun, toShadow, shadowTexel };
    }

    /**
     * @param {Session} session
     * @param {Uniforms} light
     */
    #drawBackdrop({ camera }, light) {
        const gl = this.#gl;
        const [{ right, up, back }, [wide, high]] = [camera.frame, camera.spread];
        this.#programs.backdrop.use({
            ...light,
            ahead: scale(back, -1),
            right: scale(right, wide),
            up: scale(up, high),
        });
        gl.disable(gl.DEPTH_TEST);
        this.#buffers.unfeed();
        gl.drawArrays(gl.TRIANGLES, 0, 3);
        gl.enable(gl.DEPTH_TEST);
    }

    /**
     * The pick number at a place in the picture that was last drawn, or 0.
     * @param {Picture} picture
     * @param {Session} session
     * @param {number} x In CSS pixels.
     * @param {number} y
     * @param {(pick: number) => boolean} isThin Whether it wins over what is behind it without being hit.
     */
    pick({ scenery, matter, glass, markings }, { camera }, x, y, isThin) {
        const gl = this.#gl;
        this.#begin(this.#pickTarget, PICK_SIZE, PICK_SIZE);
        const [left, bottom] = [PICK_REACH - Math.floor(x), PICK_REACH - Math.floor(camera.height - y)];
        gl.viewport(left, bottom, camera.width, camera.height);
        this.#programs.pick.use({ toClip: camera.matrix() });
        // What shows through another layer can be clicked through it. So can matter through glass.
        for (const layer of [scenery, glass, matter, markings]) {
            if (layer !== glass) gl.clear(gl.DEPTH_BUFFER_BIT);
            this.#buffers.drawFaces(layer);
        }
        const pixels = new Uint8Array(4 * PICK_SIZE ** 2);
        gl.readPixels(0, 0, PICK_SIZE, PICK_SIZE, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
        let best = { pick: 0, rank: Infinity };
        for (let index = 0; index < PICK_SIZE ** 2; index++) {
            const pick = pixels[4 * index] | (pixels[4 * index + 1] << 8) | (pixels[4 * index + 2] << 16);
            const away = Math.hypot((index % PICK_SIZE) - PICK_REACH, Math.floor(index / PICK_SIZE) - PICK_REACH);
            const rank = pick && isThin(pick) ? away - PICK_REACH : away;
            if (pick && rank < best.rank) best = { pick, rank };
        }
        return best.pick;
    }
}
