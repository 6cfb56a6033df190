// Brings in the files that an address holds.

/** @import { App, Contents, Host, Question, Reply } from "../types.js" */
/** @import { Workspace } from "./workspace.js" */

import { houseRulePath, operand } from "./contents.js";
import { pack, unpack } from "./packing.js";

/** As an address's `files`, this stands for those inside the offline page. */
export const INCLUDED = "included";

/** @type {{ packed: string, guests?: Map<string, Contents> | null } | null} */
let latest = null;

/**
 * Shows the workspace the files that `packed` holds, once they are unpacked.
 * @param {Workspace} files
 * @param {string | null} packed
 * @param {Host} host
 * @param {() => void} onReady
 * @returns {"ready" | "waiting" | "damaged"}
 */
export function visitLink(files, packed, host, onReady) {
  if (packed !== null && latest?.packed !== packed) {
    /** @type {NonNullable<typeof latest>} */
    const link = (latest = { packed });
    unpack(packed === INCLUDED ? (host.packed?.files ?? "") : packed).then((guests) => {
      link.guests = guests;
      onReady();
    });
  }
  const guests = packed === null ? null : latest?.guests;
  if (guests === undefined) return "waiting";
  files.visit(guests);
  return packed !== null && guests === null ? "damaged" : "ready";
}

/**
 * An address's `house` is a house rule's text, which becomes a file of the link. A link sees only
 * its own files, so a game that is kept in the browser goes into it too.
 * @param {App} app
 * @returns {Promise<Partial<Question>>}
 */
export async function houseAsFile({ files, question, module, call }) {
  const [typed, path] = [question.house ?? "", files.freePath(houseRulePath(module))];
  const heading = /^\s*extends\b/m.test(typed) ? "" : `extends ${operand(module)}\n\n`;
  files.visit(null);
  const isOwn = !question.files && files.contents(module) !== undefined;
  /** @type {Reply<[string, Contents][]> | null} */
  const needs = isOwn ? await call("needs", { rule: question.rule }) : null;
  const guests = (question.files && (await unpack(question.files))) || new Map(needs?.answer);
  guests.set(path, `${heading}${typed.trimEnd()}\n`);
  return { house: null, with: [...question.with, path], files: await pack(guests) };
}
