// Runs the WebAssembly build of this crate: node run-wasm.mjs FILE.wasm
import { readFileSync } from "node:fs";

const module = new WebAssembly.Module(readFileSync(process.argv[2]));

/** @type {(print: (text: string) => void) => (start: number, length: number) => void} */
const writer = (print) => (start, length) => {
  const { buffer } = /** @type {WebAssembly.Memory} */ (instance.exports.memory);
  print(new TextDecoder().decode(new Uint8Array(buffer, start >>> 0, length)));
};

/** @type {WebAssembly.Imports} */
const imports = { host: { write_output: writer(console.log), write_error: writer(console.error) } };
// A dependency may link browser functions, but a deterministic workload never calls one.
for (const { module: from, name } of WebAssembly.Module.imports(module)) {
  (imports[from] ??= {})[name] ??= () => {
    throw new Error(`a workload called the host's ${from}.${name}`);
  };
}

const instance = new WebAssembly.Instance(module, imports);
const main = /** @type {(count: number, arguments_: number) => number} */ (instance.exports.main);
process.exitCode = main(0, 0);
