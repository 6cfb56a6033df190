// The designer's own files, in the browser's local storage, which is written synchronously and so
// keeps the last keystroke before a tab closes.
//
// Each file is one item, so tabs that work on different files never meet. The key and the value
// are a stored format: a later release must still read them.

/** @import { Contents } from "../types.js" */

import { isContents } from "./contents.js";

/** The path follows. The value is the contents, as JSON. */
const PREFIX = "wgr/1/file/";

export class Store {
  /** @type {Map<string, Contents>} */
  files = new Map();
  /** @type {Set<string>} The files that the browser refused, which last only as long as the tab. */
  unsaved = new Set();
  isBlocked = false;
  /** @type {Map<string, string>} Each item as this tab last read or wrote it. */
  #seen = new Map();
  #onConflict;

  /**
   * @param {() => void} onChange Called when another tab has changed a file.
   * @param {(path: string, theirs: Contents) => void} onConflict Given what would be overwritten.
   */
  constructor(onChange, onConflict) {
    this.#onConflict = onConflict;
    this.#load();
    // A page that was frozen has missed its storage events.
    for (const event of ["storage", "pageshow", "focus"])
      addEventListener(event, () => this.#load() && onChange());
    addEventListener("beforeunload", (event) => this.unsaved.size > 0 && event.preventDefault());
  }

  /**
   * @param {string} path
   * @param {Contents} contents
   */
  write(path, contents) {
    this.files.set(path, contents);
    this.unsaved.add(path);
    this.#flush();
  }

  /** @param {string} path */
  remove(path) {
    for (const collection of [this.files, this.unsaved, this.#seen]) collection.delete(path);
    this.#attempt(() => localStorage.removeItem(PREFIX + path));
    this.#flush();
  }

  #flush() {
    /** @type {[string, Contents][]} */
    const conflicts = [];
    for (const path of this.unsaved) {
      this.#attempt(() => {
        const [stored, item] = [localStorage.getItem(PREFIX + path), this.files.get(path)];
        const fresh = JSON.stringify(item);
        localStorage.setItem(PREFIX + path, fresh);
        if (stored !== null && stored !== this.#seen.get(path) && stored !== fresh)
          conflicts.push([path, parse(stored)]);
        this.#seen.set(path, fresh);
        this.unsaved.delete(path);
      });
    }
    for (const [path, theirs] of conflicts) this.#onConflict(path, theirs);
  }

  /** Takes in what other tabs have done, and says whether that was anything. */
  #load() {
    let hasChanged = false;
    this.#attempt(() => {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
      for (const path of new Set([
        ...keys.map((x) => x.slice(PREFIX.length)),
        ...this.#seen.keys(),
      ])) {
        const item = localStorage.getItem(PREFIX + path);
        if (item === this.#seen.get(path) || this.unsaved.has(path)) continue;
        hasChanged = true;
        if (item === null) {
          this.files.delete(path);
          this.#seen.delete(path);
        } else {
          this.files.set(path, parse(item));
          this.#seen.set(path, item);
        }
      }
    });
    return hasChanged;
  }

  /** @param {() => void} work */
  #attempt(work) {
    try {
      work();
    } catch (error) {
      this.isBlocked = !(error instanceof DOMException && error.name === "QuotaExceededError");
    }
  }
}

/**
 * A damaged item is kept as text, so that what is left of it can be rescued.
 * @param {string} item
 * @returns {Contents}
 */
function parse(item) {
  try {
    const contents = JSON.parse(item);
    return isContents(contents) ? contents : item;
  } catch {
    return item;
  }
}
