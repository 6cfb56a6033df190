// Keeps the question in the address, as steps for the Back button.

/** @import { Question } from "./types.js" */

import { toUrl } from "./address.js";

/** Changes from one control within this many milliseconds are one step. */
const COALESCE_MS = 800;

/** @type {{ source?: string, time: number, timer?: number }} */
let last = { time: 0 };

/**
 * @param {Question} question
 * @param {boolean} replaces Whether it takes the place of the present step in any case.
 * @param {string} [source] The control that changed it.
 */
export function record(question, replaces, source) {
  const [url, time] = [toUrl(question), performance.now()];
  const continues =
    source !== undefined && source === last.source && time - last.time < COALESCE_MS;
  clearTimeout(last.timer);
  // Browsers throttle history updates, so the last one is repeated.
  last = { source, time, timer: window.setTimeout(() => update("replaceState", url), COALESCE_MS) };
  update(replaces || continues ? "replaceState" : "pushState", url);
}

/** @param {() => void} onTravel Called after Back or Forward, or when the fragment is edited. */
export function followHistory(onTravel) {
  addEventListener("popstate", () => {
    clearTimeout(last.timer);
    last = { time: 0 };
    onTravel();
  });
}

/**
 * @param {"pushState" | "replaceState"} how
 * @param {string} url
 */
function update(how, url) {
  try {
    history[how](null, "", url);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}
