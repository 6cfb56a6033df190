// A Web Worker that holds one instance of the engine. Its first message is the compiled module,
// and each later one is a request.

/** @import { Job, Outcome } from "./pools.js" */

import { answer, fault, initSync } from "wgr-engine";

/** A trap with this much memory in use is taken for a failed allocation. */
const NEARLY_FULL_BYTES = 2 ** 30;
/** So is one after which the browser refuses this many more 64 KiB pages. */
const PROBE_PAGES = 4096;

/** @type {WebAssembly.Module} */
let module;
/** @type {WebAssembly.Memory | undefined} */
let memory;
/** The reply to a panic, which an instance cannot give once it has trapped. */
let faultJson = "";

self.onmessage = (/** @type {MessageEvent<WebAssembly.Module | Job>} */ { data }) => {
  if (data instanceof WebAssembly.Module) module = data;
  else self.postMessage(run(data));
};
// The browser would otherwise drop an undeliverable message in silence.
self.onmessageerror = () => reportError(new Error("A message to the engine could not be read."));

/**
 * @param {Job} job
 * @returns {Outcome}
 */
function run({ route, body, isQuick }) {
  try {
    memory ??= initSync({ module }).memory;
    faultJson ||= fault();
    return { json: answer(route, body, isQuick) };
  } catch (error) {
    console.error(error);
    return classify(String(error));
  }
}

/**
 * Browsers tell these failures apart only by their wording. Safe Rust goes out of bounds only by
 * overflowing the stack that it keeps in linear memory.
 * @param {string} error
 * @returns {Outcome}
 */
function classify(error) {
  if (/call stack|too much recursion|out of bounds/i.test(error)) return { failure: "stack" };
  if (/memory|allocation/i.test(error) || isMemoryFull()) return { failure: "memory" };
  return faultJson ? { json: faultJson, hasTrapped: true } : { failure: "died" };
}

/** A failed allocation aborts with the same trap as a panic. */
function isMemoryFull() {
  if (!memory) return false;
  if (memory.buffer.byteLength >= NEARLY_FULL_BYTES) return true;
  try {
    memory.grow(PROBE_PAGES);
    return false;
  } catch {
    return true;
  }
}
