// Says in one line what a unit or a list holds, for when it is folded.

/** @import { FieldKind, Preset, Value } from "./types.js" */

import { initialValue, isSame, parseValue } from "./values.js";

/**
 * The ready-made constant that a value is, if any.
 * @param {FieldKind} shape
 * @param {Value} value
 * @returns {Preset | undefined}
 */
export function presetOf(shape, value) {
  if (!("presets" in shape) || value.kind !== "group") return undefined;
  return (
    shape.presets.find(({ text }) => text === value.preset) ??
    shape.presets.find(({ text }) => isSame(parseValue(shape, text), value))
  );
}

/**
 * A ready-made value's name, a list's items, or the fields that differ from their defaults.
 * @param {FieldKind} shape
 * @param {Value} value
 * @returns {string}
 */
export function summarise(shape, value) {
  if (value.kind !== "group") {
    const choices = shape.kind === "choice" ? shape.choices : [];
    return choices.find(({ text }) => text === value.text)?.label ?? value.text;
  }
  const preset = presetOf(shape, value);
  if (preset) return preset.label;
  if (shape.kind === "list") {
    const items = value.parts.map((item) => summarise(shape.item.shape, item));
    return items.join(shape.item.shape.kind === "record" ? "; " : ", ") || "None";
  }
  const differences = (shape.kind === "record" ? shape.fields : []).flatMap((field, at) => {
    const part = value.parts[at];
    if (field.default !== null && isSame(part, initialValue(field))) return [];
    const text = summarise(field.shape, part);
    if (field.shape.kind === "yes_no" && text === "yes") return field.label;
    return part.kind === "group" ? `${field.label} (${text})` : `${field.label}: ${text}`;
  });
  return differences.join(", ") || "Standard";
}
