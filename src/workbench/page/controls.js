// The control for each kind of single value.

/** @import { Child, Field, FieldKind, Value } from "./types.js" */

import { h, options, prose, select, textBox } from "./dom.js";
import { DICE, parseValue } from "./values.js";

/** A wider range is too fine for a slider. */
const MAX_SLIDER_RANGE = 200;
/** For what a keyboard or a screen reader does another way, and would only be a stop for Tab. */
export const POINTER_ONLY = { tabindex: -1, "aria-hidden": "true" };

/**
 * A labelled control.
 * @param {string} id
 * @param {Field} field
 * @param {{ kind: string, text: string }} value
 * @param {(value: Value) => void} set
 * @param {{ button: Child, text: Child }} [help] Without it, the documentation is always shown.
 */
export function scalarField(id, field, value, set, help) {
  const { shape } = field;
  const setText = (/** @type {string} */ text) => set(parseValue(shape, text));
  const describedBy = { "aria-describedby": field.doc ? `${id}-doc` : undefined };
  const isTyped = value.kind === "formula" || shape.kind === "fraction";
  const hasOwnControl = !["fraction", "formula"].includes(shape.kind);
  const resetToControl = () => setText(field.start);
  return h(
    `div.field.${isTyped ? "typed" : shape.kind}`,
    {},
    h("div.name", {}, h("label", { for: id }, field.label), help?.button),
    isTyped
      ? h(
          "div.control",
          {},
          textBox(id, value.text, setText, describedBy),
          hasOwnControl &&
            h("button.quiet", { id: `${id}-plain`, onclick: resetToControl }, "Choose"),
        )
      : h("div.control", {}, control(id, field.label, shape, value.text, setText, describedBy)),
    help ? help.text : prose(field.doc, `${id}-doc`),
  );
}

/**
 * @param {string} id
 * @param {string} label
 * @param {FieldKind} shape
 * @param {string} text
 * @param {(text: string) => void} setText
 * @param {Record<string, string | undefined>} describedBy
 */
function control(id, label, shape, text, setText, describedBy) {
  switch (shape.kind) {
    case "whole": {
      const { low, high } = shape;
      const bounds = { min: low, max: high };
      const hasSlider = low !== null && high !== null && high - low <= MAX_SLIDER_RANGE;
      /** @type {(by: number, sign: string) => HTMLElement} */
      const stepper = (by, sign) => {
        const next = Math.min(Math.max(Number(text) + by, low ?? -Infinity), high ?? Infinity);
        const onclick = () => setText(String(next));
        return h("button.step", { ...POINTER_ONLY, onclick }, sign);
      };
      return [
        hasSlider &&
          h("input", {
            ...POINTER_ONLY,
            type: "range",
            ...bounds,
            value: text,
            oninput: (event) => setText(event.target.value),
          }),
        stepper(-1, "−"),
        numberInput(id, text, setText, { ...bounds, ...describedBy }),
        stepper(1, "+"),
      ];
    }
    case "choice":
      return [select(id, options(shape.choices), text, setText, describedBy)];
    case "pool": {
      const [, count, sides] = DICE.exec(text) ?? [];
      const sidesLabel = { min: 1, "aria-label": `${label}: sides on each die` };
      return [
        numberInput(id, count || "1", (typed) => setText(`${typed}d${sides}`), {
          min: 0,
          ...describedBy,
        }),
        h("span", { "aria-hidden": "true" }, "d"),
        numberInput(`${id}-sides`, sides, (typed) => setText(`${count}d${typed}`), sidesLabel),
      ];
    }
    default: {
      const onchange = (/** @type {any} */ event) => setText(event.target.checked ? "yes" : "no");
      return [
        h("input", { id, type: "checkbox", checked: text === "yes", onchange, ...describedBy }),
      ];
    }
  }
}

/**
 * A box that is empty is taken to be half typed, and gets its number back when it is left.
 * @param {string} id
 * @param {string} value
 * @param {(text: string) => void} setText
 * @param {Record<string, string | number | null | undefined>} attributes
 */
function numberInput(id, value, setText, attributes) {
  return h("input", {
    id,
    type: "number",
    ...attributes,
    value,
    oninput: (event) => event.target.value && setText(event.target.value),
    onblur: (event) => (event.target.value = value),
  });
}
