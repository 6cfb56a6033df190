// Finds the edits between two texts, applies them, and moves offsets through them.

/** @import { Edit } from "./types.js" */

/**
 * Changes of spacing are edits of their own, so that formatting disturbs no colour or cursor.
 * From the first other difference to the last is one edit.
 * @param {string} before
 * @param {string} after
 */
export function editsBetween(before, after) {
  /** @type {Edit[]} */
  const edits = [];
  let [from, at, end, newEnd] = [0, 0, before.length, after.length];
  while (from < end && at < newEnd && before[from] === after[at]) [from, at] = [from + 1, at + 1];
  while (from < end && at < newEnd && before[end - 1] === after[newEnd - 1]) {
    [end, newEnd] = [end - 1, newEnd - 1];
  }
  while (from < end && at < newEnd) {
    if (before[from] === after[at]) {
      [from, at] = [from + 1, at + 1];
      continue;
    }
    const [to, next] = [skipSpace(before, from, end), skipSpace(after, at, newEnd)];
    if (to === from && next === at) break;
    edits.push({ from, to, insert: after.slice(at, next) });
    [from, at] = [to, next];
  }
  if (from === end && at === newEnd) return edits;
  // No edit may split a surrogate pair.
  if (isSecondHalf(before, from)) [from, at] = [from - 1, at - 1];
  if (isSecondHalf(before, end)) [end, newEnd] = [end + 1, newEnd + 1];
  return [...edits, { from, to: end, insert: after.slice(at, newEnd) }];
}

/**
 * @param {string} text
 * @param {number} offset
 * @param {number} end
 */
function skipSpace(text, offset, end) {
  while (offset < end && /\s/.test(text[offset])) offset += 1;
  return offset;
}

/**
 * @param {string} text
 * @param {number} offset
 */
function isSecondHalf(text, offset) {
  return (text.codePointAt(offset - 1) ?? 0) > 0xffff;
}

/**
 * @param {string} text
 * @param {Edit[]} edits
 */
export function applyEdits(text, edits) {
  const pieces = edits.map(({ from, insert }, at) => text.slice(edits[at - 1]?.to, from) + insert);
  return pieces.join("") + text.slice(edits.at(-1)?.to);
}

/**
 * Gives a function from an old offset to its new one. An offset at an insertion, or within what
 * is replaced, ends up after the new text.
 * @param {Edit[]} edits
 * @returns {(offset: number) => number}
 */
export function offsetMap(edits) {
  let shift = 0;
  const shifts = edits.map(({ from, to, insert }) => (shift += insert.length - (to - from)));
  return (offset) => {
    let [low, high] = [0, edits.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      const { from, to } = edits[middle];
      if (from < offset || to === offset) low = middle + 1;
      else high = middle;
    }
    return low === 0 ? offset : Math.max(offset, edits[low - 1].to) + shifts[low - 1];
  };
}
