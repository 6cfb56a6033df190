// Reads a setting's text as the value of a form's field, and writes it back.
//
// Only the syntax that the form emits is parsed. Anything else is kept as a formula, which the
// server works out, so the form never shows a value that the rules were not given.

/** @import { Field, FieldKind, Value } from "./types.js" */

export const DICE = /^(\d*)[dD](\d+)$/;
const NUMBER = /^-?[\d.]+(e[-+]?\d+)?$/;
const RECORD = /^(?:[\p{ID_Continue}.]+)?\((.*)\)$/su;
const NAMED = /^([\p{ID_Start}_]\p{ID_Continue}*)\s*:(.*)$/su;

/**
 * What a field holds when nothing sets it.
 * @param {Field} field
 */
export function initialValue(field) {
  return parseValue(field.shape, field.default ?? field.start);
}

/**
 * @param {FieldKind} shape
 * @param {string} written
 * @returns {Value}
 */
export function parseValue(shape, written) {
  const text = respell(shape, written);
  const preset = "presets" in shape && shape.presets.find((known) => known.text === text);
  const value = parseLiteral(shape, preset ? preset.value : text);
  if (preset && value?.kind === "group") return { ...value, preset: text };
  return value ?? { kind: "formula", text: written };
}

/**
 * The text as a rule writes it, if it is a label that the form shows, in any capitals: `Class A`.
 * @param {FieldKind} shape
 * @param {string} written
 */
export function respell(shape, written) {
  const text = written.trim();
  const answers = shape.kind === "yes_no" ? ["yes", "no"].map((x) => ({ label: x, text: x })) : [];
  const known = "choices" in shape ? shape.choices : "presets" in shape ? shape.presets : answers;
  // A plain name may be an input's, or `all`.
  if (/^[a-z_][a-z\d_]*$/.test(text)) return text;
  const near = known.filter(({ label }) => label.toLowerCase() === text.toLowerCase());
  const meant = near.length === 1 ? near[0] : near.find(({ label }) => label === text);
  return meant?.text ?? text;
}

/**
 * @param {FieldKind} shape
 * @param {string} text
 * @returns {Value | null}
 */
function parseLiteral(shape, text) {
  /** @type {(fits: boolean, plainly?: string) => Value | null} */
  const plainIf = (fits, plainly = text) => (fits ? { kind: "plain", text: plainly } : null);
  switch (shape.kind) {
    case "whole":
      return plainIf(NUMBER.test(text));
    case "yes_no":
      return plainIf(/^(yes|no|true|false)$/.test(text), /yes|true/.test(text) ? "yes" : "no");
    case "pool":
      return plainIf(DICE.test(text));
    case "choice": {
      const found = shape.choices.find((known) =>
        [text, `${shape.name}.${text}`, text.replace(`${shape.name}.`, "")].includes(known.text),
      );
      const spelling = text.replace(/^"(.*)"$/s, "$1").replaceAll('\\"', '"');
      const chosen = found ?? shape.choices.find((known) => known.label === spelling);
      return plainIf(Boolean(chosen), chosen?.text);
    }
    case "list": {
      const items = splitTopLevel(/^\[(.*)\]$/s.exec(text)?.[1]);
      if (!items || / for /.test(text)) return null;
      return { kind: "group", parts: items.map((item) => parseValue(shape.item.shape, item)) };
    }
    case "record":
      return parseRecord(shape.fields, text);
    default:
      return null;
  }
}

/**
 * @param {Field[]} fields
 * @param {string} text
 * @returns {Value | null}
 */
function parseRecord(fields, text) {
  // A lower-case name before the bracket is more likely a rule call than a record.
  const inside = /(^|\.)[^.(\p{Lu}][^.(]*$/u.test(text.split("(")[0])
    ? undefined
    : RECORD.exec(text)?.[1];
  const pairs = splitTopLevel(inside)?.map((entry) => NAMED.exec(entry));
  if (!pairs?.every((pair) => fields.some((field) => field.name === pair?.[1]))) return null;
  const texts = fields.map(
    (field) => pairs.find((pair) => pair?.[1] === field.name)?.[2] ?? field.default,
  );
  if (!texts.every((each) => each !== null)) return null;
  return {
    kind: "group",
    parts: fields.map((field, at) => parseValue(field.shape, texts[at].trim())),
  };
}

/**
 * The pieces between the outermost commas, if the brackets pair up.
 * @param {string | undefined} text
 */
export function splitTopLevel(text) {
  if (text === undefined) return null;
  const found = [""];
  let depth = 0;
  // A word in quotes is taken whole, whatever marks it holds.
  for (const [letter] of text.matchAll(/"(?:\\"|[^"])*"|./gsu)) {
    depth += Number("([{".includes(letter)) - Number(")]}".includes(letter));
    if (depth < 0) return null;
    if (letter === "," && depth === 0) found.push("");
    else found[found.length - 1] += letter;
  }
  if (!found.at(-1)?.trim()) found.pop();
  return depth === 0 ? found.map((entry) => entry.trim()) : null;
}

/**
 * The value as a setting gives it. Fields that have their defaults are left out.
 * @param {FieldKind} shape
 * @param {Value} value
 * @returns {string}
 */
export function formatValue(shape, value) {
  if (value.kind !== "group") return value.text;
  if (value.preset) return value.preset;
  if (shape.kind === "list")
    return `[${value.parts.map((item) => formatValue(shape.item.shape, item)).join(", ")}]`;
  const fields = shape.kind === "record" ? shape.fields : [];
  const all = fields.map(
    (field, at) => `${field.name}: ${formatValue(field.shape, value.parts[at])}`,
  );
  const needed = all.filter(
    (_, at) => fields[at].default === null || !isSame(value.parts[at], initialValue(fields[at])),
  );
  return `(${(needed.length ? needed : all.slice(0, 1)).join(", ")})`;
}

/**
 * @param {Value} one
 * @param {Value} other
 * @returns {boolean}
 */
export function isSame(one, other) {
  if (one.kind !== "group" || other.kind !== "group")
    return "text" in one && "text" in other && one.text === other.text;
  return (
    one.parts.length === other.parts.length &&
    one.parts.every((part, at) => isSame(part, other.parts[at]))
  );
}

/**
 * A copy of `whole`, with `part` at the positions in `path`.
 * @param {Value} whole
 * @param {number[]} path
 * @param {Value} part
 * @returns {Value}
 */
export function replaceAt(whole, [first, ...rest], part) {
  if (first === undefined || whole.kind !== "group") return part;
  return {
    kind: "group",
    parts: whole.parts.with(first, replaceAt(whole.parts[first], rest, part)),
  };
}
