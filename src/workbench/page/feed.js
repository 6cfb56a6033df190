// The latest reply to one kind of request. A stale reply never replaces a newer one.

/** @import { Reply } from "./types.js" */

/** A younger request is given time to finish before the next one aborts it. */
const MIN_REQUEST_AGE_MS = 100;

/** It has at most one request in flight. */
export class Feed {
  /** @type {Reply<any> | null} */
  reply = null;
  /** Whether its requests are about one rule, so that its reply is no use for another. */
  isAboutRule = false;
  #wanted = "";
  #answered = "";
  /** @type {{ key: string, since: number, controller: AbortController } | null} */
  #inFlight = null;
  #onChange;

  /** @param {() => void} onChange Called when `request` is worth calling again. */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  get isStale() {
    return this.#wanted !== this.#answered;
  }

  /** Whether a reply is on its way. */
  get isPending() {
    return this.#inFlight !== null;
  }

  /**
   * @param {string} key Differs whenever the answer might.
   * @param {((signal: AbortSignal) => Promise<Reply<any>>) | null} send Null if it must wait.
   */
  request(key, send) {
    this.#wanted = key;
    if (this.#inFlight?.key === key) return;
    const wait = this.#inFlight ? this.#inFlight.since + MIN_REQUEST_AGE_MS - performance.now() : 0;
    if (this.isStale && wait > 0) {
      setTimeout(this.#onChange, wait + 1);
      return;
    }
    this.abort();
    if (this.isStale && send) this.#send(send);
  }

  abort() {
    this.#inFlight?.controller.abort();
    this.#inFlight = null;
  }

  /** Gives up the request, until another is made or `retry` is called. */
  stop() {
    this.abort();
    [this.reply, this.#answered] = [{ mistakes: [], isStopped: true }, this.#wanted];
  }

  retry() {
    [this.reply, this.#answered] = [null, ""];
  }

  /** @param {(signal: AbortSignal) => Promise<Reply<any>>} send */
  async #send(send) {
    const controller = new AbortController();
    const inFlight = { key: this.#wanted, since: performance.now(), controller };
    this.#inFlight = inFlight;
    const reply = await send(controller.signal);
    if (this.#inFlight !== inFlight) return;
    [this.reply, this.#answered, this.#inFlight] = [reply, inFlight.key, null];
    this.#onChange();
  }
}
