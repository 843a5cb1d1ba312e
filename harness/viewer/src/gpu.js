// The little of WebGL that the renderer needs: programs, and layers as buffers.

import { COPY_INPUTS, VERTEX_INPUTS } from "#viewer/layer";
/** @import { Layer } from "#viewer/layer" */
/** @import { Mesh } from "#viewer/mesh" */

/** Every program has its inputs at these places. */
const INPUTS = ["position", "normal", "color", "traits", "pattern", "place", "turn", "size"];

/** @typedef {Record<string, number | readonly number[]>} Uniforms */

export class Program {
    #gl;
    #program;
    /** @type {Map<string, WebGLUniformLocation | null>} */
    #locations = new Map();

    /**
     * @param {WebGL2RenderingContext} gl
     * @param {string} vertex
     * @param {string} fragment
     */
    constructor(gl, vertex, fragment) {
        this.#gl = gl;
        this.#program = gl.createProgram();
        const shaders = [vertex, fragment].map((source, index) => {
            const shader = gl.createShader(index ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER);
            if (!shader) throw new Error("WebGL made no shader");
            gl.shaderSource(shader, source);
            gl.compileShader(shader);
            gl.attachShader(this.#program, shader);
            return shader;
        });
        INPUTS.forEach((name, index) => gl.bindAttribLocation(this.#program, index, name));
        gl.linkProgram(this.#program);
        if (!gl.getProgramParameter(this.#program, gl.LINK_STATUS)) {
            const logs = [...shaders.map((shader) => gl.getShaderInfoLog(shader)), gl.getProgramInfoLog(this.#program)];
            throw new Error(`a shader was refused: ${logs.join(" ")}`);
        }
    }

    /** @param {Uniforms} uniforms Numbers, vectors of three and matrices. */
    use(uniforms) {
        const gl = this.#gl;
        gl.useProgram(this.#program);
        for (const [name, value] of Object.entries(uniforms)) {
            if (!this.#locations.has(name)) this.#locations.set(name, gl.getUniformLocation(this.#program, name));
            const location = this.#locations.get(name) ?? null;
            if (typeof value === "number") gl.uniform1f(location, value);
            else if (value.length === 3) gl.uniform3fv(location, value);
            else gl.uniformMatrix4fv(location, false, value);
        }
    }
}

export class Buffers {
    #gl;
    /** @type {WeakMap<object, WebGLBuffer>} */
    #buffers = new WeakMap();

    /** @param {WebGL2RenderingContext} gl */
    constructor(gl) {
        this.#gl = gl;
    }

    /**
     * Binds the buffer that stands for an owner. One that never changes is filled when it is first bound.
     * @param {number} target
     * @param {object} owner
     */
    #bind(target, owner) {
        const known = this.#buffers.get(owner);
        const buffer = known ?? this.#gl.createBuffer();
        this.#gl.bindBuffer(target, buffer);
        if (known) return;
        this.#buffers.set(owner, buffer);
        if (ArrayBuffer.isView(owner)) this.#gl.bufferData(target, owner, this.#gl.STATIC_DRAW);
    }

    /** @param {Layer} layer */
    upload(layer) {
        const gl = this.#gl;
        for (const floats of [...layer.copies.values(), layer.vertices]) {
            this.#bind(gl.ARRAY_BUFFER, floats);
            gl.bufferData(gl.ARRAY_BUFFER, floats.filled, gl.STREAM_DRAW);
        }
        this.#bind(gl.ELEMENT_ARRAY_BUFFER, layer.triangles);
        gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, new Uint32Array(layer.triangles), gl.STREAM_DRAW);
    }

    /**
     * @param {object} owner
     * @param {Record<string, number>} sizes
     * @param {number} divisor 1 if the numbers are for each copy, and 0 if for each vertex.
     * @returns {number} How many numbers each has.
     */
    #feed(owner, sizes, divisor) {
        const gl = this.#gl;
        const stride = Object.values(sizes).reduce((sum, size) => sum + size);
        let offset = 0;
        this.#bind(gl.ARRAY_BUFFER, owner);
        for (const [name, size] of Object.entries(sizes)) {
            const input = INPUTS.indexOf(name);
            gl.enableVertexAttribArray(input);
            gl.vertexAttribPointer(input, size, gl.FLOAT, false, 4 * stride, 4 * offset);
            gl.vertexAttribDivisor(input, divisor);
            offset += size;
        }
        return stride;
    }

    /** Leaves each input at its neutral value. */
    unfeed() {
        INPUTS.forEach((name, input) => {
            const value = name === "size" ? 1 : 0;
            this.#gl.disableVertexAttribArray(input);
            this.#gl.vertexAttrib4f(input, value, value, value, 1);
        });
    }

    /**
     * @param {Layer} layer
     * @param {(mesh: Mesh) => Mesh["edges"]} partOf
     */
    #drawCopies(layer, partOf) {
        const gl = this.#gl;
        for (const [mesh, copies] of layer.copies) {
            const { positions, normals, triangles } = partOf(mesh);
            if (!copies.count || !triangles.length) continue;
            this.unfeed();
            this.#feed(positions, { position: 3 }, 0);
            if (normals.length) this.#feed(normals, { normal: 3 }, 0);
            const stride = this.#feed(copies, COPY_INPUTS, 1);
            this.#bind(gl.ELEMENT_ARRAY_BUFFER, triangles);
            gl.drawElementsInstanced(gl.TRIANGLES, triangles.length, gl.UNSIGNED_INT, 0, copies.count / stride);
        }
    }

    /** @param {Layer} layer */
    drawEdges(layer) {
        this.#drawCopies(layer, (mesh) => mesh.edges);
    }

    /** @param {Layer} layer */
    drawFaces(layer) {
        const gl = this.#gl;
        this.#drawCopies(layer, (mesh) => mesh);
        if (!layer.triangles.length) return;
        this.unfeed();
        this.#feed(layer.vertices, VERTEX_INPUTS, 0);
        this.#bind(gl.ELEMENT_ARRAY_BUFFER, layer.triangles);
        gl.drawElements(gl.TRIANGLES, layer.triangles.length, gl.UNSIGNED_INT, 0);
    }
}
