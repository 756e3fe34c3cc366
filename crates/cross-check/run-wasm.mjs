// Runs the WebAssembly build of this crate: node run-wasm.mjs FILE.wasm
import { readFileSync } from "node:fs";

const module = new WebAssembly.Module(readFileSync(process.argv[2]));
const text = (start, length) =>
  new TextDecoder().decode(new Uint8Array(instance.exports.memory.buffer, start >>> 0, length));

const imports = {
  host: {
    write_output: (start, length) => console.log(text(start, length)),
    write_error: (start, length) => console.error(text(start, length)),
  },
};
// A dependency may link browser functions, but a deterministic workload never calls one.
for (const { module: from, name } of WebAssembly.Module.imports(module)) {
  (imports[from] ??= {})[name] ??= () => {
    throw new Error(`a workload called the host's ${from}.${name}`);
  };
}

const instance = new WebAssembly.Instance(module, imports);
process.exitCode = instance.exports.main(0, 0);
