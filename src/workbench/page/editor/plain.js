// The widget that needs no package: a text area, over a copy of its text that carries the line
// numbers, the colours and the marks. The copy gives the text area its size.

/** @import { Colour, EditorFactory, Mistake } from "./types.js" */
/** @typedef {{ severity: string, pieces: [shades: string, text: string][] }} Line */

import { h } from "../dom.js";
import { applyEdits, editsBetween, offsetMap } from "./edits.js";

/** Keystrokes closer together than this are undone as one. */
const COALESCE_MS = 500;
const MAX_UNDO_STEPS = 200;
/** Kept in sight on either side of the cursor. */
const MARGIN_PX = 30;

/** @type {EditorFactory} */
export function createPlainEditor(text, services) {
  const area = document.createElement("textarea");
  const copy = h("div.editor-lines", { "aria-hidden": "true" });
  const element = h("div.editor-plain", {}, h("div.editor-layers", {}, copy, area));
  /** @type {Colour[]} */
  let colours = [];
  /** @type {Mistake[]} */
  let mistakes = [];
  /** @type {string[]} What each line of the copy was made from. */
  let drawn = [];
  // A browser's own history forgets everything when a script sets the text.
  /** @type {string[]} */
  const past = [];
  /** @type {string[]} */
  const future = [];
  let typedAt = -Infinity;

  function draw() {
    const lines = markLines(text, colours, mistakes);
    const keys = lines.map((line) => JSON.stringify(line));
    let [start, end, newEnd] = [0, drawn.length, keys.length];
    while (start < end && start < newEnd && drawn[start] === keys[start]) start += 1;
    while (start < end && start < newEnd && drawn[end - 1] === keys[newEnd - 1]) {
      [end, newEnd] = [end - 1, newEnd - 1];
    }
    const [old, fresh] = [[...copy.children], new DocumentFragment()];
    lines.slice(start, newEnd).forEach((line) => fresh.append(lineElement(line)));
    copy.insertBefore(fresh, old[end] ?? null);
    old.slice(start, end).forEach((line) => line.remove());
    drawn = keys;
    // The text area scrolls by itself in the moment before the copy has grown.
    area.scrollTo(0, 0);
  }

  /** @param {string} next */
  function show(next) {
    const move = offsetMap(editsBetween(text, next));
    // A colour whose token was replaced must not spread over the new text.
    const kept = colours.filter(([from]) => next[move(from)] === text[from]);
    colours = kept.map(([from, to, shade]) => [move(from), move(to), shade]);
    mistakes = mistakes.map((each) => ({ ...each, from: move(each.from), to: move(each.to) }));
    text = next;
    if (area.value !== text) {
      const [start, end] = [move(area.selectionStart), move(area.selectionEnd)];
      area.value = text;
      area.setSelectionRange(start, end);
    }
    draw();
    services.onChange();
  }

  /**
   * @param {string} next
   * @param {number} time Of the keystroke, if it was one.
   */
  function record(next, time = -Infinity) {
    if (next === text) return;
    if (!(Math.abs(time - typedAt) < COALESCE_MS)) past.push(text);
    if (past.length > MAX_UNDO_STEPS) past.shift();
    [typedAt, future.length] = [time, 0];
    show(next);
  }

  /** @param {boolean} isRedo */
  function travel(isRedo) {
    const next = area.readOnly ? undefined : (isRedo ? future : past).pop();
    if (next === undefined) return;
    const edits = editsBetween(text, next);
    const end = offsetMap(edits)(edits[0].to);
    (isRedo ? past : future).push(text);
    typedAt = -Infinity;
    show(next);
    select({ from: end, to: end });
  }

  /** @param {{ from: number, to: number }} range */
  function select({ from, to }) {
    area.setSelectionRange(from, to);
    area.focus({ preventScroll: true });
    reveal(from);
  }

  function revealCursor() {
    reveal(area.selectionDirection === "backward" ? area.selectionStart : area.selectionEnd);
  }

  /** @param {number} offset */
  function reveal(offset) {
    const above = text.slice(0, offset).split("\n");
    const line = copy.children[above.length - 1];
    line.scrollIntoView({ block: "nearest" });
    const indent = parseFloat(getComputedStyle(line).paddingLeft);
    const x = widthOfStart(line, above[above.length - 1].length);
    const least = indent + x + MARGIN_PX - element.clientWidth;
    element.scrollLeft = Math.max(least, Math.min(element.scrollLeft, x - MARGIN_PX));
  }

  area.addEventListener("input", (event) => {
    record(area.value, event.timeStamp);
    revealCursor();
  });
  area.addEventListener("beforeinput", (event) => {
    if (!event.inputType.startsWith("history")) return;
    event.preventDefault();
    travel(event.inputType === "historyRedo");
  });
  area.addEventListener("keydown", (event) => {
    const letter = (event.ctrlKey || event.metaKey) && !event.altKey && event.key.toLowerCase();
    if (letter === "z" || letter === "y") travel(letter === "y" || event.shiftKey);
    else if (event.shiftKey && event.altKey && event.code === "KeyF") services.format();
    else return;
    event.preventDefault();
  });
  Object.assign(area, { value: text, rows: 1, cols: 1, selectionEnd: 0 });
  draw();

  return {
    element,
    text: () => text,
    configure({ attributes, placeholder, isReadOnly, wraps }) {
      for (const [name, value] of Object.entries(attributes)) area.setAttribute(name, value);
      Object.assign(area, { placeholder, readOnly: isReadOnly, wrap: wraps ? "soft" : "off" });
    },
    edit: (edits) => record(applyEdits(text, edits)),
    undo: () => travel(false),
    setColours(all) {
      colours = all;
      draw();
    },
    setMistakes(all) {
      mistakes = all;
      draw();
    },
    select,
    focus: () => area.focus({ preventScroll: true }),
    revealCursor,
  };
}

/**
 * Cuts each line wherever a colour or a mistake starts or ends.
 * @param {string} text
 * @param {Colour[]} colours
 * @param {Mistake[]} mistakes Errors first.
 * @returns {Line[]}
 */
function markLines(text, colours, mistakes) {
  let [end, next] = [-1, 0];
  return text.split("\n").map((line) => {
    const start = end + 1;
    end = start + line.length;
    while (next < colours.length && colours[next][1] <= start) next += 1;
    /** @type {Colour[]} */
    const marks = [];
    for (let at = next; at < colours.length && colours[at][0] < end; at += 1) {
      marks.push([colours[at][0], colours[at][1], `shade-${colours[at][2]}`]);
    }
    const here = mistakes.filter(({ from }) => start <= from && from <= end);
    for (const { from, to, severity } of here) marks.push([from, to, `underlined-${severity}`]);
    const inner = marks.flatMap(([from, to]) => [from, to]).filter((at) => start < at && at < end);
    const cuts = [...new Set([start, ...inner, end])].sort((a, b) => a - b);
    /** @type {Line["pieces"]} */
    const pieces = cuts.slice(1).map((stop, at) => {
      const over = marks.filter(([from, to]) => from < stop && stop <= to);
      return [over.map(([, , name]) => name).join(" "), text.slice(cuts[at], stop)];
    });
    return { severity: here[0]?.severity ?? "", pieces };
  });
}

/** @param {Line} line */
function lineElement({ severity, pieces }) {
  const spans = pieces.map(([shades, text]) =>
    shades ? h("span", { class: shades }, text) : text,
  );
  return h(severity ? `div.marked-${severity}` : "div", {}, spans);
}

/**
 * The width in pixels of the first `length` units of a line's text.
 * @param {Element} line
 * @param {number} length
 */
function widthOfStart(line, length) {
  const [range, nodes] = [new Range(), document.createTreeWalker(line, NodeFilter.SHOW_TEXT)];
  range.setStart(line, 0);
  while (length > 0 && nodes.nextNode()) {
    const taken = Math.min(length, nodes.currentNode.textContent?.length ?? 0);
    range.setEnd(nodes.currentNode, taken);
    length -= taken;
  }
  return range.getBoundingClientRect().width;
}
