// Starts the game, or says in plain words why it can't run.

/**
 * The module that `cargo xtask web` puts beside this file; see src/lib.rs.
 * @typedef {object} Game
 * @property {() => Promise<unknown>} default loads the WebAssembly
 * @property {(canvas: HTMLCanvasElement, link: string, relay: string, probe?: (report: string) => void) => Promise<void>} start
 */
const GAME = "./archers.js";

const NO_WEBGL2 =
  "This game needs WebGL2, which this browser lacks or has turned off. Turn on hardware acceleration in its settings, or use another browser.";
const NO_WASM = "This game needs WebAssembly with SIMD. Update this browser, or use another.";
const NO_CONNECTION = "The game could not be loaded. Check your connection, and that the relay is still running.";
const NO_GRAPHICS = "The browser has taken the game's graphics away. Reload to go on: you keep your seat.";
const STOPPED = "The game has stopped with an error. Reload to go on: you keep your seat.";

/** @param {string} selector */
const element = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/**
 * Shows the first failure, as later ones only follow from it.
 * @param {string} words
 * @param {unknown} [cause]
 */
function fail(words, cause = "") {
  if (!element("button").hidden) return;
  element("#words").textContent = words;
  element("#cause").textContent = String(cause);
  element("main").hidden = element("button").hidden = false;
}

/** @returns {Promise<Game | void>} */
async function load() {
  if (typeof WebAssembly === "undefined") return fail(NO_WASM);
  try {
    /** @type {Game} */
    const game = await import(GAME);
    await game.default();
    return game;
  } catch (error) {
    fail(error instanceof WebAssembly.CompileError ? NO_WASM : NO_CONNECTION, error);
  }
}

/**
 * With `?probe`, a test finds the window's state on the canvas.
 * @param {HTMLCanvasElement} canvas
 * @returns {((report: string) => void) | undefined}
 */
function probe(canvas) {
  if (!new URLSearchParams(location.search).has("probe")) return undefined;
  return (report) => (canvas.dataset.report = report);
}

/** A relay leads from its root to its own URL, whose key is right even if that of this page's link isn't. */
function relay() {
  return fetch("/", { method: "HEAD" }).then((answer) => answer.url, () => location.href);
}

/** @param {HTMLCanvasElement} canvas */
async function run(canvas) {
  if (!document.createElement("canvas").getContext("webgl2")) return fail(NO_WEBGL2);
  const [game, relayUrl] = await Promise.all([load(), relay()]);
  if (!game) return;
  canvas.addEventListener("webglcontextlost", () => fail(NO_GRAPHICS));
  addEventListener("error", ({ error }) => {
    if (error instanceof WebAssembly.RuntimeError) fail(STOPPED, error);
  });
  // These are the game's keys for help and for groups, not the browser's for help and for tabs.
  canvas.addEventListener("keydown", (event) => {
    if (event.key === "F1" || (event.altKey && event.code.startsWith("Digit"))) event.preventDefault();
  });
  await game.start(canvas, location.href, relayUrl, probe(canvas));
  element("main").hidden = element("button").hidden;
  canvas.focus();
}

element("button").addEventListener("click", () => location.reload());
run(/** @type {HTMLCanvasElement} */ (element("canvas"))).catch((error) => fail(STOPPED, error));
