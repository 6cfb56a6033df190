// Runs each request in a Web Worker, in one of three bounded pools, so none starves the rest.
//
// As under `wgr serve`, a request starts with a small budget, and one that exceeds it restarts in
// the slow pool. The editor has a quick pool of its own, so typing never waits for a chart. A
// worker cannot be interrupted, so it is cancelled by being terminated. The engine keeps nothing
// between requests, so any worker can be replaced at any time.

/** @import { Reply } from "../../src/workbench/page/types.js" */

/**
 * @typedef {{ route: string, body: string, isQuick: boolean }} Job
 * @typedef {"stack" | "memory" | "died" | "timeout" | "cancelled" | "unloaded"} Failure
 * @typedef {{ json: string, hasTrapped?: true } | { failure: Failure }} Outcome
 *
 * @typedef {object} Policy
 * @property {number} size How many workers may run at once.
 * @property {number} timeoutMs After which a silent worker counts as hung or dead.
 * @property {number} graceMs How long a cancelled job may run on, to save replacing its worker.
 * @property {boolean} isReused A worker's memory never shrinks, so a large job's is not kept.
 */

/** @type {Policy} */
const QUICK = { size: 2, timeoutMs: 4_000, graceMs: 500, isReused: true };
/** @type {Policy} */
const SLOW = { size: 2, timeoutMs: 60_000, graceMs: 0, isReused: false };
const EDITOR_ROUTES = ["colours", "mistakes", "complete", "hover", "format"];

/** @type {Record<Failure, [message: string, help: string]>} */
const FAILURES = {
  stack: [
    "this question goes deeper than the browser allows",
    "Have rules call one another less deeply, as with a loop, or ask it on the command line.",
  ],
  memory: [
    "this question needs more memory than the browser allows",
    "Roll fewer dice or try fewer values, or ask it on the command line.",
  ],
  died: ["this question was interrupted", "Nothing is lost. Ask it again, or ask another."],
  timeout: [
    `this question had no answer after ${SLOW.timeoutMs / 1000} seconds`,
    "Roll fewer dice or try fewer values, or ask it on the command line.",
  ],
  cancelled: ["this question was cancelled", "Ask it again."],
  unloaded: [
    "there is no answer, since wgr has not loaded",
    "Your own files are as you left them.",
  ],
};

export class WorkerPools {
  #engine;
  #quick;
  #editor;
  #slow;

  /** @param {Promise<WebAssembly.Module>} engine */
  constructor(engine) {
    // A page opened from a disk can start a worker only from a blob.
    const script = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
    this.#engine = engine.catch(() => null);
    this.#quick = new WorkerPool(script, "quick", QUICK);
    this.#editor = new WorkerPool(script, "editor", { ...QUICK, size: 1 });
    this.#slow = new WorkerPool(script, "slow", SLOW);
  }

  /**
   * @param {string} route
   * @param {object} request
   * @param {AbortSignal} signal
   * @returns {Promise<Reply<any>>}
   */
  async call(route, request, signal) {
    const [body, module] = [JSON.stringify(request), await this.#engine];
    if (!module) return failureReply("unloaded");
    const pool = EDITOR_ROUTES.includes(route) ? this.#editor : this.#quick;
    const first = await pool.run(module, { route, body, isQuick: true }, signal);
    if (!("failure" in first && first.failure === "timeout")) {
      const reply = toReply(first);
      if (!("overBudget" in reply)) return reply;
    }
    return toReply(await this.#slow.run(module, { route, body, isQuick: false }, signal));
  }
}

class WorkerPool {
  /** @type {Worker[]} */
  #idle = [];
  /** Starts each waiting job, oldest first. @type {Set<() => void>} */
  #queue = new Set();
  #running = 0;
  #script;
  #name;
  #policy;

  /**
   * @param {string} script
   * @param {string} name
   * @param {Policy} policy
   */
  constructor(script, name, policy) {
    this.#script = script;
    this.#name = name;
    this.#policy = policy;
  }

  /**
   * @param {WebAssembly.Module} module
   * @param {Job} job
   * @param {AbortSignal} signal
   * @returns {Promise<Outcome>}
   */
  run(module, job, signal) {
    return new Promise((resolve) => {
      if (signal.aborted) return resolve({ failure: "cancelled" });
      const leave = () => {
        this.#queue.delete(begin);
        resolve({ failure: "cancelled" });
      };
      const begin = async () => {
        this.#queue.delete(begin);
        signal.removeEventListener("abort", leave);
        this.#running += 1;
        // A browser may refuse to start another worker.
        resolve(await this.#execute(module, job, signal).catch(() => ({ failure: "died" })));
        this.#running -= 1;
        this.#advance();
      };
      signal.addEventListener("abort", leave);
      this.#queue.add(begin);
      this.#advance();
    });
  }

  #advance() {
    if (this.#running < this.#policy.size) this.#queue.values().next().value?.();
  }

  /**
   * @param {WebAssembly.Module} module
   * @param {Job} job
   * @param {AbortSignal} signal
   */
  async #execute(module, job, signal) {
    const worker = this.#idle.pop() ?? this.#spawn(module);
    const outcome = await exchange(worker, job, signal, this.#policy);
    // After a trap, the instance's memory may be in any state.
    if (this.#policy.isReused && "json" in outcome && !outcome.hasTrapped) this.#idle.push(worker);
    else worker.terminate();
    return outcome;
  }

  /** @param {WebAssembly.Module} module */
  #spawn(module) {
    const worker = new Worker(this.#script, { name: this.#name });
    worker.addEventListener("error", (event) => {
      // The request that it interrupts reports it, so it is not an error of the page's.
      event.preventDefault();
      worker.terminate();
      this.#idle = this.#idle.filter((other) => other !== worker);
    });
    worker.postMessage(module);
    return worker;
  }
}

/**
 * Gives a worker one job, and waits for it to end in any way.
 * @param {Worker} worker
 * @param {Job} job
 * @param {AbortSignal} signal
 * @param {Policy} policy
 * @returns {Promise<Outcome>}
 */
function exchange(worker, job, signal, { timeoutMs, graceMs }) {
  return new Promise((resolve) => {
    const timers = [setTimeout(() => end({ failure: "timeout" }), timeoutMs)];
    const cancel = () => timers.push(setTimeout(() => end({ failure: "cancelled" }), graceMs));
    /** @param {Outcome} outcome */
    const end = (outcome) => {
      timers.forEach(clearTimeout);
      signal.removeEventListener("abort", cancel);
      worker.onmessage = worker.onerror = null;
      resolve(outcome);
    };
    signal.addEventListener("abort", cancel);
    worker.onmessage = (event) => end(event.data);
    worker.onerror = () => end({ failure: "died" });
    worker.postMessage(job);
  });
}

/**
 * @param {Outcome} outcome
 * @returns {Reply<any>}
 */
function toReply(outcome) {
  return "failure" in outcome ? failureReply(outcome.failure) : JSON.parse(outcome.json);
}

/**
 * @param {Failure} failure
 * @returns {Reply<never>}
 */
function failureReply(failure) {
  const [message, help] = FAILURES[failure];
  const nowhere = { file: null, line: null, cell: null, excerpt: null };
  return { mistakes: [{ severity: "error", message, help, notes: [], ...nowhere }] };
}
