// The files that a question sees: the designer's own, or else those that came in its address.
//
// Invariant: a link's files replace nothing. They are stored only once they are changed or kept,
// and then under paths that are free.

/** @import { Contents } from "../types.js" */

import { splitPath } from "./contents.js";
import { Store } from "./store.js";

/** What is typed on the front page. */
export const SCRATCH = "my_dice.wgr";
export const FIRST_DICE = "3d6 + 2 > 2d8";
const GUEST_FOLDER = "from_a_link";

export class Workspace {
  /** Counts the changes. */
  version = 0;
  /** @type {string[]} The rule files in the folder that is served. */
  served = [];
  /** @type {Map<string, Contents> | null} */
  #guests = null;
  /** @type {Map<string, string>} */
  #identities = new Map();
  #identityCount = 0;
  #store;
  #hooks;

  /**
   * @param {object} hooks
   * @param {() => void} hooks.onChange
   * @param {(moved: (path: string) => string) => void} hooks.onMove The address must follow.
   * @param {(text: string) => void} hooks.say
   */
  constructor(hooks) {
    this.#hooks = hooks;
    this.#store = new Store(
      () => this.#changed(),
      (path, theirs) => {
        const copy = this.create(withSuffix(path, "other_tab"), theirs);
        hooks.say(`Another tab had changed ${path}. Its version is kept as ${copy}.`);
      },
    );
  }

  get isVisiting() {
    return this.#guests !== null;
  }

  /** The files that will be lost with the tab, and why. */
  get danger() {
    return { paths: [...this.#store.unsaved], isBlocked: this.#store.isBlocked };
  }

  get #visible() {
    return this.#guests ?? this.#store.files;
  }

  /** @param {Map<string, Contents> | null} guests */
  visit(guests) {
    if (guests === this.#guests) return;
    this.#guests = guests;
    this.#identities.clear();
    this.version += 1;
  }

  paths() {
    return [...this.#visible.keys()].sort((one, other) => one.localeCompare(other));
  }

  /** @param {string} path */
  contents(path) {
    return this.#visible.get(path) ?? (path === SCRATCH ? FIRST_DICE : undefined);
  }

  /** A file that was opened and never changed is still bytes, and has none. @param {string} path */
  text(path) {
    const contents = this.contents(path);
    return typeof contents === "string" ? contents : undefined;
  }

  /** As a request holds them. */
  all() {
    return { [SCRATCH]: FIRST_DICE, ...Object.fromEntries(this.#visible) };
  }

  /** A name for the document that lasts when the file moves. @param {string} path */
  identity(path) {
    if (!this.#identities.has(path)) this.#identities.set(path, `file-${++this.#identityCount}`);
    return /** @type {string} */ (this.#identities.get(path));
  }

  /**
   * @param {string} path
   * @param {Contents} contents
   */
  write(path, contents) {
    this.#store.write(this.keepGuests()(path), contents);
    this.#changed();
  }

  /**
   * Keeps a new file, under `path` or the next free name like it, which is returned.
   * @param {string} path
   * @param {Contents} contents
   */
  create(path, contents) {
    const free = this.freePath(this.keepGuests()(path));
    this.write(free, contents);
    return free;
  }

  /** @param {string} path */
  remove(path) {
    this.#store.remove(this.keepGuests()(path));
    this.#changed();
  }

  /**
   * Gives a file a free name like `name`, in its own folder. What names it there follows.
   * @param {string} oldPath
   * @param {string} name
   */
  rename(oldPath, name) {
    const path = this.keepGuests()(oldPath);
    const [old, store] = [splitPath(path), this.#store];
    if (name === old.name) return path;
    const fresh = splitPath(this.freePath(old.folder + name));
    const moves = new Map([[path, fresh.folder + fresh.name]]);
    const [snapshots, freshSnapshots] = [old, fresh].map((x) => `${x.folder}${x.stem}.snap`);
    if (store.files.has(snapshots) && !store.files.has(freshSnapshots))
      moves.set(snapshots, freshSnapshots);
    for (const [from, to] of moves) {
      const contents = this.contents(from) ?? "";
      store.remove(from);
      store.write(to, contents);
    }
    for (const [other, text] of [...store.files]) {
      const isNeighbour = typeof text === "string" && splitPath(other).folder === old.folder;
      if (isNeighbour && text.includes(`"${old.name}"`))
        store.write(other, text.split(`"${old.name}"`).join(`"${fresh.name}"`));
    }
    this.#moved((known) => moves.get(known) ?? known);
    return fresh.folder + fresh.name;
  }

  /** `game.wgr`, or else `game_2.wgr`, and so on. @param {string} path */
  freePath(path) {
    let free = path;
    for (let number = 2; this.#isTaken(free); number++) free = withSuffix(path, String(number));
    return free;
  }

  /**
   * Makes a link's files the designer's own, in a new folder if any of their names is taken.
   * @returns {(path: string) => string} Where each path has gone.
   */
  keepGuests() {
    const guests = this.#guests;
    if (!guests) return (path) => path;
    const folder = [...guests.keys()].some((path) => this.#isTaken(path)) ? this.#freeFolder() : "";
    const guestFolders = new Set([...guests.keys()].map((path) => splitPath(path).folder));
    const moved = (/** @type {string} */ path) =>
      path.includes(".") && guestFolders.has(splitPath(path).folder) ? folder + path : path;
    this.#guests = null;
    for (const [path, contents] of guests) this.#store.write(folder + path, contents);
    this.#moved(moved);
    if (guests.size > 0)
      this.#hooks.say(
        `The link's files are now yours too${folder && `, in the folder ${folder}`}.`,
      );
    return moved;
  }

  #freeFolder() {
    const paths = [...this.#store.files.keys(), ...this.served];
    for (let number = 1; ; number++) {
      const folder = `${GUEST_FOLDER}${number > 1 ? `_${number}` : ""}/`;
      if (!paths.some((path) => path.startsWith(folder))) return folder;
    }
  }

  /** Some disks ignore letter case. @param {string} path */
  #isTaken(path) {
    const paths = [SCRATCH, ...this.#store.files.keys(), ...this.served];
    return paths.some((known) => known.toLowerCase() === path.toLowerCase());
  }

  /** @param {(path: string) => string} moved */
  #moved(moved) {
    const identities = [...this.#identities];
    for (const [path] of identities) if (moved(path) !== path) this.#identities.delete(path);
    for (const [path, id] of identities)
      if (moved(path) !== path) this.#identities.set(moved(path), id);
    this.#hooks.onMove(moved);
    this.#changed();
  }

  #changed() {
    this.version += 1;
    this.#hooks.onChange();
  }
}

/**
 * @param {string} path
 * @param {string} suffix
 */
export function withSuffix(path, suffix) {
  const { folder, stem, extension } = splitPath(path);
  return `${folder}${stem}_${suffix}${extension}`;
}
