// The form that is made from a rule's parameters.

/** @import { App, Preset, Rule, Setting, Value } from "./types.js" */
/** @import { InputNode } from "./settings.js" */

import { POINTER_ONLY, scalarField } from "./controls.js";
import { h, memo, options, prose, select } from "./dom.js";
import { applySettings, childrenOf, isWithin, withValue } from "./settings.js";
import { presetOf, summarise } from "./summary.js";
import { firstAccepted, variations } from "./trial-roll.js";
import { initialValue, parseValue } from "./values.js";

/** A longer list, such as a pack of cards, shows only so many items until it is unfolded. */
const FOLDED_LENGTH = 6;

/** What has been asked for on this visit, by the inputs' names. `changes` counts its changes. */
const shown = { wholeLists: new Set(), docs: new Set(), allDocs: false, changes: 0 };
/** The form is memoised, and an Undo outlives it, so both act on the latest. @type {App} */
let latest;
/** Items are added in turn, since each is tried beside those before it. */
let adding = Promise.resolve();

/** @typedef {{ rule: Rule, swept: (string | undefined)[] }} FormContext */

/**
 * @param {App} app
 * @param {Rule} rule
 * @param {(string | undefined)[]} swept The inputs that the view varies.
 */
export function form(app, rule, swept) {
  latest = app;
  const { settings } = app.question;
  const deps = [rule, settings, shown.changes, swept.join()];
  return memo("inputs", deps, () => buildForm({ rule, swept }, settings));
}

/**
 * @param {FormContext} context
 * @param {Setting[]} settings
 */
function buildForm(context, settings) {
  const { places, others } = applySettings(context.rule, settings);
  const parameters = places.filter(({ path }) => path.length === 1);
  const explain = () => show(() => (shown.allDocs = !shown.allDocs) || shown.docs.clear());
  const reset = () =>
    settings.length > 0 && undoably("Every input is reset.", () => latest.change({ settings: [] }));
  const tools = [
    places.some(({ field }) => field.doc) &&
      h(
        "button.quiet",
        { id: "explain", "aria-pressed": String(shown.allDocs), onclick: explain },
        "Explain each input",
      ),
    (parameters.length > 0 || settings.length > 0) &&
      h(
        "button.quiet",
        { id: "reset", "aria-disabled": String(settings.length === 0), onclick: reset },
        "Reset all",
      ),
  ];
  return h(
    "div.form",
    { id: `form-${context.rule.name}` },
    h("div.form-tools", {}, tools),
    h(
      "div.fields",
      {},
      parameters.map((place) => renderField(context, place, place.label, true)),
    ),
    others.length > 0 &&
      h("ul.others", { "aria-label": "Other settings" }, others.map(unmatchedSetting)),
  );
}

/** @param {() => unknown} change A change to `shown`. */
function show(change) {
  change();
  shown.changes += 1;
  latest.redraw();
}

/**
 * @param {FormContext} context
 * @param {InputNode} place
 * @param {Value} value
 * @param {string} [source] Quick changes from one source are one step for the Back button.
 */
function set({ rule }, place, value, source) {
  latest.change({ settings: withValue(rule, latest.question, place, value) }, source);
}

/** @param {{ name: string }} place */
function idOf({ name }) {
  return `set-${name}`;
}

/**
 * @param {FormContext} context
 * @param {InputNode} place
 * @param {string} label
 * @param {boolean} startsOpen
 * @returns {HTMLElement}
 */
function renderField(context, place, label, startsOpen) {
  const { field, value } = place;
  const { shape } = field;
  const id = idOf(place);
  if (context.swept.includes(place.name))
    return h("div.field", {}, h("span", {}, label), h("em.varied", {}, "Varies in this view"));
  const setOwn = (/** @type {Value} */ fresh) => set(context, place, fresh, id);
  const help = helpFor(place);
  if (value.kind !== "group") return scalarField(id, { ...field, label }, value, setOwn, help);

  const presets = "presets" in shape ? shape.presets : [];
  const choose = (/** @type {string} */ text) => setOwn(parseValue(shape, text));
  const varies = context.swept.some((name) => name && isWithin(name, place.name));
  const summary = (varies ? "Varies · " : "") + summarise(shape, value);
  return h(
    `details.group.${shape.kind}`,
    { id: `${id}-group`, open: startsOpen, "aria-label": label },
    h(
      "summary",
      { id: `${id}-summary` },
      h("span.title", {}, label),
      h("span.gist", { title: summary }, summary),
    ),
    prose(field.doc),
    presets.length > 0 && presetList(id, presets, presetOf(shape, value), choose),
    shape.kind === "list"
      ? renderItems(context, place)
      : childrenOf(place).map((part) =>
          renderField(context, part, part.field.label, !part.isInList),
        ),
  );
}

/**
 * A field's documentation, which takes no room until it is asked for.
 * @param {InputNode} place
 */
function helpFor(place) {
  const { name, field } = place;
  const text = prose(field.doc, `${idOf(place)}-doc`);
  if (!text) return { button: null, text };
  text.hidden = !shown.allDocs && !shown.docs.has(name);
  const onclick = () => show(() => shown.docs.delete(name) || shown.docs.add(name));
  const title = text.textContent?.trim();
  const button = !shown.allDocs && h("button.about", { ...POINTER_ONLY, title, onclick });
  return { button, text };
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
    "div.field.choice.presets",
    {},
    h("label", { for: id }, "Ready-made"),
    h("div.control", {}, list),
  );
}

/**
 * A list's items, each with a button that removes it, and then a button that adds one.
 * @param {FormContext} context
 * @param {InputNode} list
 */
function renderItems(context, list) {
  const { shape } = list.field;
  if (shape.kind !== "list") return [];
  const [id, items] = [idOf(list), childrenOf(list)];
  const parts = items.map(({ value }) => value);
  const isCut = items.length > FOLDED_LENGTH && !shown.wholeLists.has(list.name);

  const rows = (isCut ? items.slice(0, FOLDED_LENGTH) : items).map((item, at) => {
    const label = `${shape.item.label} ${at + 1}`;
    const remove = () => {
      // Elements are reused by position, so each takes on the fold of the item that moves into it.
      for (let next = at; next < items.length; next++)
        fold(list, next)?.toggleAttribute("open", fold(list, next + 1)?.open ?? false);
      const shorter = () => set(context, list, { kind: "group", parts: parts.toSpliced(at, 1) });
      undoably(`${label} is removed from ${list.label}.`, shorter, list.name.split(".")[0]);
      const next = document.getElementById(`${id}.${at + 1}-remove`);
      (next ?? document.getElementById(`${id}-add`))?.focus({ preventScroll: true });
    };
    return h(
      "div.item",
      {},
      renderField(context, item, label, false),
      removeButton(`${idOf(item)}-remove`, `${label} from ${list.label}`, remove),
    );
  });
  const showAll = () => {
    show(() => shown.wholeLists.add(list.name));
    document.getElementById(`${id}.${FOLDED_LENGTH + 1}-remove`)?.focus();
  };
  const add = () => (adding = adding.then(() => addItem(context.rule, list.name)));
  return [
    h("div", {}, rows),
    h(
      "div.list-tools",
      {},
      h("button.quiet.add", { id: `${id}-add`, onclick: add }, addLabel(list, shape.item.label)),
      isCut && h("button.quiet", { id: `${id}-all`, onclick: showAll }, `Show all ${items.length}`),
    ),
  ];
}

/**
 * Adds the last item again, or a variation of it if the rules refuse that, as they may when a card
 * is held twice.
 * @param {Rule} rule
 * @param {string} name The list's.
 */
async function addItem(rule, name) {
  const { question } = latest;
  const list = applySettings(rule, question.settings).places.find((x) => x.name === name);
  if (latest.game?.rule?.name !== rule.name || list?.field.shape.kind !== "list") return;
  const [{ item }, parts] = [list.field.shape, childrenOf(list).map(({ value }) => value)];
  const last = parts.at(-1) ?? initialValue(item);
  const candidates = [last, ...variations(item.shape, last)].map((value) =>
    withValue(rule, question, list, { kind: "group", parts: [...parts, value] }),
  );
  const settings = await firstAccepted(latest, rule, candidates);
  if (latest.question.settings !== question.settings) return addItem(rule, name);
  shown.wholeLists.add(name);
  latest.change({ settings });
  for (let at = 0; at <= parts.length; at++)
    fold(list, at)?.toggleAttribute("open", at === parts.length);
  document.getElementById(`${idOf(list)}.${parts.length + 1}-summary`)?.focus();
}

/**
 * The element that folds an item away.
 * @param {InputNode} list
 * @param {number} at
 */
function fold(list, at) {
  const element = document.getElementById(`${idOf(list)}.${at + 1}-group`);
  return /** @type {HTMLDetailsElement | null} */ (element);
}

/**
 * "Add unit to Attackers", or where the list's own name says what it holds, "Add to Weapons".
 * @param {InputNode} list
 * @param {string} item
 */
function addLabel(list, item) {
  const noun = /^.\p{Ll}/u.test(item) ? item.toLowerCase() : item;
  const isKnown = noun === "item" || list.field.label.toLowerCase().includes(noun.toLowerCase());
  return isKnown ? `Add to ${list.label}` : `Add ${noun} to ${list.label}`;
}

/**
 * A setting with no control: it came from the URL, or its parameter has been removed.
 * @param {Setting} setting
 */
function unmatchedSetting([name, text]) {
  const remove = () =>
    undoably(`${name} is removed.`, () =>
      latest.change({ settings: latest.question.settings.filter(([known]) => known !== name) }),
    );
  return h("li.item", {}, h("code", {}, `${name}=${text}`), removeButton(undefined, name, remove));
}

/**
 * @param {string | undefined} id
 * @param {string} what
 * @param {() => void} remove
 */
function removeButton(id, what, remove) {
  const onclick = () => {
    addEventListener("click", swallowRepeat, { capture: true });
    remove();
  };
  return h("button.remove", { id, "aria-label": `Remove ${what}`, onclick }, "×");
}

/**
 * The second half of a double click would fall on whatever has moved under the pointer.
 * @param {MouseEvent} event
 */
function swallowRepeat(event) {
  if (event.detail <= 1) return removeEventListener("click", swallowRepeat, { capture: true });
  event.preventDefault();
  event.stopPropagation();
}

/**
 * Makes a change that loses settings, and offers them back.
 * @param {string} message
 * @param {() => void} change
 * @param {string} [owner] The only input that it touches. The others keep any later changes.
 */
function undoably(message, change, owner) {
  const before = latest.question;
  // A page that got shorter would be scrolled back.
  const element = /** @type {HTMLElement} */ (document.querySelector(".form"));
  element.style.minHeight = `${element.offsetHeight}px`;
  change();
  latest.toast(message, () => {
    const now = latest.question;
    if (now.module !== before.module || now.rule !== before.rule) return latest.change(before);
    const isRestored = (/** @type {Setting} */ [name]) =>
      owner ? isWithin(name, owner) : before.settings.some(([old]) => isWithin(name, old));
    const later = now.settings.filter((setting) => !isRestored(setting));
    const { module, rule } = before;
    latest.change({ module, rule, settings: [...before.settings.filter(isRestored), ...later] });
  });
}
