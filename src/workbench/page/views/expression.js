// The choice of what a chart shows: from a list, or in the designer's own words.

/** @import { App, Question, Rule, SelectOption } from "../types.js" */

import { h, labelled, options, select, textBox } from "../dom.js";
import { probedLengths } from "../probes.js";
import { applySettings } from "../settings.js";

/** What stands for an item's number in the options for a list. */
const ITEM_NUMBER = "#";

/** @type {Map<string, Set<string>>} By rule, the typed expressions that were left for another. */
const setAside = new Map();
/** The box that a clicked name goes into. */
let lastBox = "of";

/**
 * A list of the expressions to chart, with boxes for a custom one and for a condition.
 * @param {App} app
 * @param {"of" | "figure"} key
 * @param {SelectOption[]} choices
 * @param {string} shown The expression that is charted until another is chosen.
 * @param {App["change"]} change
 */
export function expressionPicker(
  app,
  key,
  choices,
  shown = choices[0]?.text ?? "",
  change = app.change,
) {
  const { question } = app;
  const rule = app.game?.rule;
  const text = question[key] ?? shown;
  const items = rule ? itemOptions(app, rule, key === "of" ? "parts" : "figures") : [];
  const isOwn = ![...choices, ...items].some((choice) => choice.text === text);
  const subject = JSON.stringify([question.module, rule?.name]);
  const earlier = setAside.get(subject) ?? new Set();
  const own = [...new Set([...earlier, ...(isOwn ? [text] : [])])];

  /** @type {(name: "of" | "figure" | "given") => (typed: string) => void} */
  const set = (name) => (typed) => {
    // A heat map's figure that was chosen without this condition must not be put under it.
    const hasCondition = name === "given" ? typed : question.given;
    const stale = key === "of" && hasCondition ? { figure: null } : {};
    change({ ...stale, [name]: typed || null }, name);
  };
  const choose = (/** @type {string} */ chosen) => {
    setAside.set(subject, new Set(own));
    set(key)(chosen);
  };
  /** @type {(label: string, all: SelectOption[]) => HTMLElement | false} */
  const group = (label, all) => all.length > 0 && h("optgroup", { label }, options(all));
  const entries = [
    ...options(choices),
    group("One item of a list", items),
    group(
      "Your own",
      own.map((typed) => ({ label: typed, text: typed })),
    ),
  ];

  const names = rule ? usableNames(question, rule) : [];
  const all = names.flatMap(([, group]) => group);
  /** @type {(label: string, id: string, name: "of" | "figure" | "given", example: string) => Node} */
  const box = (label, id, name, placeholder) => {
    const typed = question[name] ?? "";
    const field = labelled(label, textBox(id, typed, set(name), { placeholder }));
    const fixed = withNames(typed, all);
    const onclick = () => {
      set(name)(fixed);
      document.getElementById(id)?.focus();
    };
    const fix = h(
      "button.quiet",
      { id: `${id}-fix`, onclick },
      "Write it as ",
      h("code", {}, fixed),
    );
    field.append(fixed === typed ? "" : fix);
    return field;
  };
  const condition = rule?.figures.find((figure) => figure.text.includes("=="))?.text;
  return [
    labelled("Show", select("show", entries, text, choose)),
    h(
      "details.further",
      { open: isOwn || question.given !== null },
      h("summary", {}, "Ask in your own words"),
      h(
        "div.choosers.own-words",
        {},
        box("Expression to show", "of", key, text || (choices[1]?.text ?? "result")),
        box("Only when", "given", "given", condition ?? "result >= 1"),
      ),
      nameList(names),
    ),
  ];
}

/**
 * The options for each item that a list in the result is sure to have.
 * @param {App} app
 * @param {Rule} rule
 * @param {"parts" | "figures"} kind
 */
function itemOptions(app, rule, kind) {
  const lengths = probedLengths(app, rule);
  return rule.lists.flatMap((list, at) =>
    Array.from({ length: lengths[at] ?? 0 }, (_, item) => String(item + 1)).flatMap((number) =>
      list[kind].map(({ label, text }) => ({
        label: label.replace(ITEM_NUMBER, number),
        text: text.replace(ITEM_NUMBER, number),
      })),
    ),
  );
}

/**
 * What an expression may name, in groups.
 * @param {Question} question
 * @param {Rule} rule
 * @returns {[heading: string, names: SelectOption[]][]}
 */
function usableNames(question, rule) {
  const results = [{ label: "Result", text: "result" }, ...rule.parts.slice(1)];
  const root = (/** @type {string} */ name) => name.split(".")[0];
  // A field of the result hides an input of its name.
  const inputs = applySettings(rule, question.settings).places.filter(
    ({ name, isInList }) => !isInList && !results.some(({ text }) => root(text) === root(name)),
  );
  const words = [
    ...rule.words,
    ...inputs.flatMap(({ field: { shape } }) => (shape.kind === "choice" ? shape.choices : [])),
  ].filter(({ text }) => !/^\d/.test(text));
  return [
    ["Results", results],
    ["Inputs", inputs.map(({ label, name }) => ({ label, text: name }))],
    ["Words", [...new Map(words.map((word) => [word.text, word])).values()]],
  ];
}

/**
 * The expression, with each label that the form shows replaced by its name.
 * @param {string} typed
 * @param {SelectOption[]} names
 */
function withNames(typed, names) {
  const labels = names.map(({ label }) => label.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  const anyLabel = labels.sort((one, other) => other.length - one.length).join("|");
  const pattern = new RegExp(`"[^"]*"|(?<![\\w.])(?:${anyLabel})(?![\\w.(])`, "gi");
  return typed.replace(pattern, (found) => {
    const isRight = /^[\p{Ll}\d_]+$/u.test(found);
    const meant = names.find(({ label }) => label.toLowerCase() === found.toLowerCase());
    return isRight || !meant ? found : meant.text;
  });
}

/**
 * One stop for the Tab key, within which the arrow keys move.
 * @param {[heading: string, names: SelectOption[]][]} groups
 */
function nameList(groups) {
  const chip = (/** @type {SelectOption} */ name) =>
    h(
      "button.name",
      { title: name.label, tabindex: name.text === "result" ? 0 : -1, onclick: () => insert(name) },
      name.text,
    );
  const rows = groups.map(
    ([heading, names]) =>
      names.length > 0 &&
      h(
        "div",
        { role: "group", "aria-label": heading },
        h("span.note", {}, heading),
        h("div", {}, names.map(chip)),
      ),
  );
  const about = { id: "names", role: "toolbar", "aria-label": "Names to insert" };
  return h("div.names", { ...about, onkeydown: moveFocus }, rows);
}

/** @param {KeyboardEvent} event */
function moveFocus(event) {
  const chips = [...(document.getElementById("names")?.querySelectorAll("button") ?? [])];
  const at = chips.findIndex((chip) => chip === event.target);
  const moves = { ArrowRight: at + 1, ArrowLeft: at - 1, Home: 0, End: -1 };
  if (!(event.key in moves)) return;
  event.preventDefault();
  chips.at(Reflect.get(moves, event.key) % chips.length)?.focus();
}

/** @param {SelectOption} name */
function insert({ text }) {
  const box = document.getElementById(lastBox);
  if (!(box instanceof HTMLInputElement)) return;
  const [start, end] = [box.selectionStart ?? 0, box.selectionEnd ?? 0];
  const gap = /[^\s([]$/.test(box.value.slice(0, start)) ? " " : "";
  box.setRangeText(gap + text, start, end, "end");
  box.focus();
  box.dispatchEvent(new Event("input"));
}

document.addEventListener("focusin", ({ target }) => {
  if (target instanceof Element && target.matches(".own-words input")) lastBox = target.id;
});
