// A page's files: its recordings in IndexedDB, downloads, and the dialogue that chooses a file.
//
// Format 1 of the database has two stores. `recordings` has an Entry for each, and `pieces` has their
// bytes under the keys [started, number]. A recording's pieces, joined, are its replay file.

/**
 * @typedef {object} Entry
 * @property {number} started the recording's key: when it began, in milliseconds since 1970
 * @property {number} written when it last grew
 * @property {number} bytes
 */

const FORMAT_VERSION = 1;
const STORES = ["recordings", "pieces"];
const KEPT_RECORDINGS = 50;
const KEPT_MIB = 256;
/** Another tab can hold the database up. */
const PATIENCE_MS = 20_000;

/**
 * The ends of the recordings that the database has refused. They last as long as the page.
 * @type {Map<number, Entry & { first: number, pieces: Uint8Array<ArrayBuffer>[] }>}
 */
const unsaved = new Map();
/** @type {IDBDatabase | undefined} */
let database;
/** @type {Promise<unknown>} */
let lastJob = Promise.resolve();

/**
 * Adds a piece to a recording.
 * @param {number} started
 * @param {number} number counts from 0
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
export function append(started, number, bytes) {
  inTurn(async () => {
    // No piece may be stored after one that is missing.
    if (unsaved.has(started)) return keepInMemory(started, number, bytes);
    await store(started, number, bytes).catch(() => keepInMemory(started, number, bytes));
  });
}

/** @returns {Promise<number[]>} every recording's key, the newest first */
export function list() {
  return inTurn(async () => {
    const stored = await transact("readonly", (recordings) => answer(recordings.getAllKeys())).catch(() => []);
    return [...new Set([...stored.map(Number), ...unsaved.keys()])].sort((a, b) => b - a);
  });
}

/**
 * @param {number} started
 * @returns {Promise<File>}
 */
export function read(started) {
  return inTurn(async () => {
    const { first = Infinity, pieces: end = [] } = unsaved.get(started) ?? {};
    const start = first === 0 ? [] : await transact("readonly", (_, pieces) => answer(pieces.getAll(keys(started))));
    if (start.length === 0 && first > 0) throw new Error("this recording is no longer kept");
    return new File([...start, ...end], fileName(started), { type: "application/octet-stream" });
  });
}

/** Says how long recordings are kept. */
export function about() {
  return unsaved.size > 0
    ? "The browser's storage is full or refused, so the newest matches go with this page. Download one to keep it."
    : `This browser keeps the last ${KEPT_RECORDINGS} matches, up to ${KEPT_MIB} MiB. Download one to keep it for good.`;
}

/** @param {File} file */
export function download(file) {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {string} accept the endings to offer
 * @returns {Promise<File | undefined>}
 */
export function choose(accept) {
  const input = Object.assign(document.createElement("input"), { type: "file", accept, hidden: true });
  // Safari forgets an input that is not in the document.
  document.body.append(input);
  return new Promise((resolve) => {
    input.onchange = input.oncancel = () => {
      input.remove();
      resolve(input.files?.[0]);
    };
    input.click();
  });
}

/**
 * @param {number} started
 * @param {number} number
 * @param {Uint8Array} bytes
 */
function store(started, number, bytes) {
  return transact("readwrite", async (recordings, pieces) => {
    /** @type {Entry[]} */
    const entries = await answer(recordings.getAll());
    const earlier = entries.find((it) => it.started === started);
    // Its start has made room for others, or the site's data was cleared.
    if (number > 0 && !earlier) return;
    const entry = { started, written: Date.now(), bytes: (earlier?.bytes ?? 0) + bytes.length };
    for (const old of surplus(entry, entries)) {
      recordings.delete(old.started);
      pieces.delete(keys(old.started));
    }
    recordings.put(entry);
    pieces.put(bytes, [started, number]);
  });
}

/**
 * @param {number} started
 * @param {number} number
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
function keepInMemory(started, number, bytes) {
  const entry = unsaved.get(started) ?? { started, written: 0, bytes: 0, first: number, pieces: [] };
  entry.pieces.push(bytes);
  entry.bytes += bytes.length;
  entry.written = Date.now();
  unsaved.set(started, entry);
  for (const old of surplus(entry, [...unsaved.values()])) unsaved.delete(old.started);
}

/**
 * The recordings that have to go, now that one has grown.
 * @param {Entry} grown
 * @param {Entry[]} entries
 */
function surplus(grown, entries) {
  const others = entries.filter((it) => it.started !== grown.started).sort((a, b) => b.written - a.written);
  let total = grown.bytes;
  return others.filter((it, index) => {
    total += it.bytes;
    return index + 1 >= KEPT_RECORDINGS || total > KEPT_MIB * 2 ** 20;
  });
}

/**
 * Runs jobs in order, so that a read sees every piece that was added before it.
 * @template T
 * @param {() => Promise<T>} job
 */
function inTurn(job) {
  const result = lastJob.then(job);
  lastJob = result.catch(() => {});
  return result;
}

/**
 * @template T
 * @param {IDBTransactionMode} mode
 * @param {(recordings: IDBObjectStore, pieces: IDBObjectStore) => Promise<T>} work
 */
async function transact(mode, work) {
  database ??= await open();
  const transaction = database.transaction(STORES, mode);
  const ended = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error ?? new Error("the browser's storage has failed"));
  });
  const [recordings, pieces] = STORES.map((name) => transaction.objectStore(name));
  const [result] = await Promise.all([work(recordings, pieces), ended]);
  return result;
}

/** @returns {Promise<IDBDatabase>} */
async function open() {
  const request = indexedDB.open("archers", FORMAT_VERSION);
  request.onupgradeneeded = () => {
    request.result.createObjectStore(STORES[0], { keyPath: "started" });
    request.result.createObjectStore(STORES[1]);
  };
  const silence = new Error("the browser's storage doesn't answer");
  /** @type {Promise<never>} */
  const late = new Promise((_, reject) => setTimeout(reject, PATIENCE_MS, silence));
  const opened = await Promise.race([answer(request), late]);
  opened.onclose = opened.onversionchange = () => {
    opened.close();
    database = undefined;
  };
  return opened;
}

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function answer(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @param {number} started */
function keys(started) {
  return IDBKeyRange.bound([started, 0], [started, Infinity]);
}

/**
 * Such as `archers-2026-03-14-1509.lockstride`, in local time.
 * @param {number} started
 */
function fileName(started) {
  const local = new Date(started - new Date(started).getTimezoneOffset() * 60_000).toISOString();
  return `archers-${local.slice(0, 16).replace("T", "-").replace(":", "")}.lockstride`;
}
