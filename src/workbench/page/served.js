// The workbench as `wgr serve` hosts it: requests go over HTTP, and the folder is polled.

/** @import { Folder, Host, Reply } from "./types.js" */

import { start } from "./main.js";

const POLL_INTERVAL_MS = 300;

start({ call, watch });

/** @type {Host["call"]} */
function call(route, body, signal) {
  const headers = { "Content-Type": "application/json" };
  return fetch(`/internal/${route}`, {
    method: "POST",
    headers,
    body: JSON.stringify(body),
    signal,
  })
    .then((response) => response.json())
    .catch(networkErrorReply);
}

/** @returns {Reply<never>} */
function networkErrorReply() {
  const message = "the workbench did not answer";
  const help = "See whether `wgr serve` is still running.";
  const nowhere = { file: null, line: null, cell: null, excerpt: null };
  return { mistakes: [{ severity: "error", message, help, notes: [], ...nowhere }] };
}

/** @param {(folder: Folder | null) => void} onChange */
async function watch(onChange) {
  /** @type {string | undefined} */
  let lastStamp = "";
  for (;;) {
    const start = performance.now();
    /** @type {Folder | null} */
    const folder = await fetch("/internal/files")
      .then((response) => response.json())
      .catch(() => null);
    const elapsed = performance.now() - start;
    if (folder?.stamp !== lastStamp) onChange(folder);
    lastStamp = folder?.stamp;
    // Back off for a folder that is slow to scan.
    await new Promise((resolve) =>
      setTimeout(resolve, Math.min(POLL_INTERVAL_MS + 3 * elapsed, 10 * POLL_INTERVAL_MS)),
    );
  }
}
