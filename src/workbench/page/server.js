// The HTTP client, which never lets a stale reply replace a newer one, and the file poller.

/** @import { Files, Reply } from "./types.js" */

/** A younger request is given time to finish before the next one aborts it. */
const MIN_REQUEST_AGE_MS = 100;
const POLL_INTERVAL_MS = 300;

/** One route's latest reply. It has at most one request in flight. */
export class Feed {
  /** @type {Reply<any> | null} */
  reply = null;
  #wanted = "";
  #answered = "";
  /** @type {{ key: string, since: number, controller: AbortController } | null} */
  #inFlight = null;
  #route;
  #onChange;

  /**
   * @param {string} route
   * @param {() => void} onChange Called when `request` is worth calling again.
   */
  constructor(route, onChange) {
    this.#route = route;
    this.#onChange = onChange;
  }

  get isStale() {
    return this.#wanted !== this.#answered;
  }

  /**
   * @param {object} body
   * @param {string} version Of the files that the answer depends on.
   */
  request(body, version) {
    const text = JSON.stringify(body);
    this.#wanted = version + text;
    if (this.#inFlight?.key === this.#wanted) return;
    const wait = this.#inFlight ? this.#inFlight.since + MIN_REQUEST_AGE_MS - performance.now() : 0;
    if (this.isStale && wait > 0) {
      setTimeout(this.#onChange, wait + 1);
      return;
    }
    this.stop();
    if (this.isStale) this.#send(text);
  }

  stop() {
    this.#inFlight?.controller.abort();
    this.#inFlight = null;
  }

  /** @param {string} body */
  async #send(body) {
    const inFlight = {
      key: this.#wanted,
      since: performance.now(),
      controller: new AbortController(),
    };
    this.#inFlight = inFlight;
    const { signal } = inFlight.controller;
    const request = {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body,
      signal,
    };
    const reply = await fetch(`/internal/${this.#route}`, request)
      .then((response) => response.json())
      .catch(networkErrorReply);
    if (this.#inFlight !== inFlight) return;
    [this.reply, this.#answered, this.#inFlight] = [reply, inFlight.key, null];
    this.#onChange();
  }
}

/** @returns {Reply<never>} */
function networkErrorReply() {
  const [message, help] = [
    "the workbench did not answer",
    "See whether `wgr serve` is still running.",
  ];
  const nowhere = { file: null, line: null, cell: null, excerpt: null, typedLine: null };
  return { mistakes: [{ severity: "error", message, help, notes: [], ...nowhere }] };
}

/**
 * Calls `onChange` whenever the files change, with `null` if the server has stopped.
 * @param {(files: Files | null) => void} onChange
 */
export async function pollFiles(onChange) {
  /** @type {string | undefined} */
  let lastStamp = "";
  for (;;) {
    const start = performance.now();
    /** @type {Files | null} */
    const files = await fetch("/internal/files")
      .then((response) => response.json())
      .catch(() => null);
    const elapsed = performance.now() - start;
    if (files?.stamp !== lastStamp) onChange(files);
    lastStamp = files?.stamp;
    // Back off for a folder that is slow to scan.
    await new Promise((resolve) =>
      setTimeout(resolve, Math.min(POLL_INTERVAL_MS + 3 * elapsed, 10 * POLL_INTERVAL_MS)),
    );
  }
}
