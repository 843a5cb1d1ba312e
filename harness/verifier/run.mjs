// Runs the verifier's WebAssembly build as if it were a program: node run.mjs verifier.wasm < REPLAY
import { readFileSync } from "node:fs";

const { exports } = (await WebAssembly.instantiate(readFileSync(process.argv[2]))).instance;
readFileSync(0).forEach((byte) => exports.put(byte));
process.exitCode = exports.verify();
const line = [];
for (let byte; (byte = exports.take()) >= 0; ) {
    line.push(byte);
}
console.log(Buffer.from(line).toString());
