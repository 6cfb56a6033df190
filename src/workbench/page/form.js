// The form that is made from a rule's parameters.

/** @import { App, Field, Preset, Rule, Setting, Value } from "./types.js" */

import { scalarField } from "./controls.js";
import { h, memo, options, prose, select } from "./dom.js";
import { applySettings, withValue } from "./settings.js";
import { initialValue, isSame, parseValue, replaceAt } from "./values.js";

/** At this width the form stands above the answer, and so starts folded. */
const NARROW = matchMedia("(max-width: 56rem)");
/** A longer list, such as a pack of cards, shows only so many items until it is unfolded. */
const FOLDED_LENGTH = 6;
/** @type {Set<string>} */
const unfolded = new Set();

/**
 * Changes what is at `path` inside a field; with no path, the field itself.
 * @typedef {(path: number[], value: Value) => void} Setter
 */

/**
 * @param {App} app
 * @param {Rule} rule
 * @param {(string | undefined)[]} swept The inputs that the heat map varies.
 */
export function form(app, rule, swept) {
  const { settings } = app.question;
  return memo("inputs", [rule, settings, app.hasHouseRules, ...swept], () =>
    buildForm(app, rule, swept),
  );
}

/**
 * @param {App} app
 * @param {Rule} rule
 * @param {(string | undefined)[]} swept
 */
function buildForm(app, rule, swept) {
  const { settings } = app.question;
  const { places, others } = applySettings(rule, settings);
  /** @type {Setter} */
  const set = (path, value) => {
    // A list's items have no names, so the whole list is set.
    const place = places.findLast(
      (known) => !known.isInList && known.path.every((step, at) => step === path[at]),
    );
    if (!place) return;
    const whole = replaceAt(place.value, path.slice(place.path.length), value);
    app.change({ settings: withValue(rule, app.question, place, whole) }, path.join());
  };
  const parameters = places.filter(({ path }) => path.length === 1);
  const reset = () => app.change({ settings: [] });
  const all = h(
    "div.form",
    { id: `form-${rule.name}` },
    h(
      "div",
      {},
      parameters.map(({ name, field, value }, at) =>
        renderField(`set-${name}`, field, value, childSetter(set, at)),
      ),
    ),
    others.length > 0 &&
      h(
        "ul.others",
        { "aria-label": "Other settings" },
        others.map((each) => unmatchedSetting(app, each)),
      ),
    (parameters.length > 0 || settings.length > 0) &&
      h("button.quiet", { id: "reset", onclick: reset }, "Reset all"),
  );
  swept.forEach((name) => markSwept(all, `set-${name?.replace(/\.(\d)/g, "-$1")}`));
  return all;
}

/**
 * Replaces a swept input's controls with a note.
 * @param {HTMLElement} all
 * @param {string} id
 */
function markSwept(all, id) {
  const shown = all.querySelector(`#${CSS.escape(id)}`)?.closest(".field");
  const whole = all.querySelector(`#${CSS.escape(`${id}-group`)}`) ?? shown;
  const label = whole?.querySelector("summary span, label")?.textContent;
  whole?.replaceWith(
    h("div.field", {}, h("span", {}, label), h("em.note", {}, "Varies in the heat map")),
  );
}

/**
 * @param {Setter} set
 * @param {number} position
 * @returns {Setter}
 */
function childSetter(set, position) {
  return (path, value) => set([position, ...path], value);
}

/**
 * @param {string} id
 * @param {Field} field
 * @param {Value} value
 * @param {Setter} set
 * @returns {HTMLElement}
 */
function renderField(id, field, value, set) {
  const { shape, label } = field;
  if (value.kind !== "group") return scalarField(id, field, value, (fresh) => set([], fresh));
  const presets = "presets" in shape ? shape.presets : [];
  const preset =
    presets.find(({ text }) => text === value.preset) ??
    presets.find(({ text }) => isSame(parseValue(shape, text), value));
  const choose = (/** @type {string} */ text) => set([], parseValue(shape, text));
  const parts =
    shape.kind === "list"
      ? renderItems(id, shape.item, label, value, set)
      : (shape.kind === "record" ? shape.fields : []).map((part, at) =>
          renderField(`${id}.${part.name}`, part, value.parts[at], childSetter(set, at)),
        );
  return h(
    "details.group",
    { id: `${id}-group`, open: !NARROW.matches, "aria-label": label },
    h("summary", {}, h("span", {}, label), preset && h("span.preset", {}, preset.label)),
    prose(field.doc),
    presets.length > 0 && presetList(id, presets, preset, choose),
    parts,
  );
}

/**
 * @param {string} id
 * @param {Preset[]} presets
 * @param {Preset | undefined} chosen
 * @param {(text: string) => void} choose
 */
function presetList(id, presets, chosen, choose) {
  const own = h("option", { value: "", disabled: true }, "Your own");
  const list = select(id, [own, ...options(presets)], chosen?.text ?? "", choose);
  return h(
    "div.field.choice",
    {},
    h("label", { for: id }, "Ready-made"),
    h("div.control", {}, list),
  );
}

/**
 * A list's items, each with a button that removes it, and then a button that adds one.
 * @param {string} id
 * @param {Field} item
 * @param {string} listLabel
 * @param {Value & { kind: "group" }} list
 * @param {Setter} set
 */
function renderItems(id, item, listLabel, list, set) {
  const { parts } = list;
  const isFolded = parts.length > FOLDED_LENGTH && !unfolded.has(id);
  const rows = (isFolded ? parts.slice(0, FOLDED_LENGTH) : parts).map((part, at) => {
    const label = `${item.label} ${at + 1}`;
    const onclick = () => {
      set([], { kind: "group", parts: parts.toSpliced(at, 1) });
      document.getElementById(`${id}-add`)?.focus();
    };
    const remove = h(
      "button.remove",
      { id: `${id}-${at + 1}-remove`, "aria-label": `Remove ${label}`, onclick },
      "×",
    );
    return h(
      "div.item",
      {},
      renderField(`${id}-${at + 1}`, { ...item, label }, part, childSetter(set, at)),
      remove,
    );
  });
  const showWhole = (/** @type {Value} */ whole) => {
    unfolded.add(id);
    set([], whole);
  };
  const unfold = () => {
    showWhole(list);
    document.getElementById(`${id}-${FOLDED_LENGTH + 1}-remove`)?.focus();
  };
  const onclick = () =>
    showWhole({ kind: "group", parts: [...parts, parts.at(-1) ?? initialValue(item)] });
  return [
    h("div", {}, rows),
    isFolded && h("button.quiet", { id: `${id}-all`, onclick: unfold }, `Show all ${parts.length}`),
    h("button.quiet", { id: `${id}-add`, "aria-label": `Add to ${listLabel}`, onclick }, "+ Add"),
  ];
}

/**
 * A setting with no control: it came from the URL, or its parameter has been removed.
 * @param {App} app
 * @param {Setting} setting
 */
function unmatchedSetting(app, [name, text]) {
  const onclick = () =>
    app.change({ settings: app.question.settings.filter(([known]) => known !== name) });
  return h(
    "li.item",
    {},
    h("code", {}, `${name}=${text}`),
    h("button.remove", { "aria-label": `Remove ${name}`, onclick }, "×"),
  );
}
