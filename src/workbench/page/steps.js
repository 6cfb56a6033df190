// Shows what was rolled: the outcome, the story, and each step with its dice.

/** @import { Die, Face, Pool, SelectOption, Step } from "./types.js" */

import { h } from "./dom.js";

/**
 * A tile for each part of a result.
 * @param {SelectOption[]} outcome
 */
export function outcomeTiles(outcome) {
  const tiles = outcome.map(({ label, text }) =>
    h("div", {}, h("dt", {}, label), h("dd", {}, stripBrackets(text))),
  );
  return h("dl.outcome", {}, tiles);
}

/**
 * The story, with the steps folded away beneath it; or else the steps.
 * @param {{ story: Step[], steps: Step[] }} rolled
 */
export function account(rolled) {
  if (rolled.story.length === 0) return steps(rolled.steps);
  const folded = h("details", {}, h("summary", {}, "Every step"), steps(rolled.steps));
  return h("div", {}, h("div.story", {}, steps(rolled.story)), folded);
}

/** An empty list reads "none". @param {string} text */
export function stripBrackets(text) {
  return text.replace(/^\[(.*)\]$/, "$1") || "none";
}

/** Short enough to type again. */
export function randomSeed() {
  return String(Math.floor(Math.random() * 1e6));
}

/**
 * @param {Step[]} all
 * @returns {HTMLElement}
 */
export function steps(all) {
  const items = all.map((step) => {
    const mark = step.house_rule && h("span.house-mark", {}, "house rule");
    return h(
      `li.${step.kind}`,
      {},
      h("p", {}, step.parts.map(part), mark),
      step.steps && steps(step.steps),
    );
  });
  return h("ol.steps", {}, items);
}

/** @param {Step["parts"][number]} shown */
function part({ text, dice, pool, value, result, aside }) {
  const thrown = dice ?? pool;
  if (thrown) return renderPool(thrown);
  if (value !== undefined) return h("span.value", {}, spaced(value));
  if (result !== undefined) return h("strong", {}, spaced(result));
  return aside === undefined ? spaced(text ?? "") : h("span.aside", {}, `(${spaced(aside)})`);
}

/** `light_horse` reads "light horse". @param {string} text */
export function spaced(text) {
  return text.replace(/(?<=[\p{L}\p{N}])_(?=[\p{L}\p{N}])/gu, " ");
}

/** @param {Pool} pool */
function renderPool({ shown, left_out }) {
  const dice = shown.flatMap(die);
  const gap = h("span.aside", {}, `… ${left_out} more …`);
  if (left_out > 0) dice.splice(Math.floor(dice.length / 2), 0, gap);
  return h("span.dice", {}, dice.length > 0 ? dice : h("span.aside", {}, "no dice"));
}

/** @param {Die} thrown */
function die({ face, rerolled = [], changed_from, added = [], brought_extra, fate }) {
  const remark = [fate !== "kept" && fate, brought_extra && "added a die"]
    .filter(Boolean)
    .join(", ");
  return [
    ...rerolled.flatMap((old) => [
      renderFace(old, "dropped", "re-rolled"),
      h("span.aside", {}, "→"),
    ]),
    ...(changed_from === undefined
      ? []
      : [renderFace(changed_from, "dropped", "changed"), h("span.aside", {}, "⇒")]),
    renderFace(face, fate, remark),
    ...added.flatMap((more) => [h("span.aside", {}, "+"), renderFace(more, fate, "exploded")]),
    ...(brought_extra ? [h("span.aside", {}, "!")] : []),
  ];
}

/**
 * @param {Face} face
 * @param {string} className
 * @param {string} remark
 */
function renderFace(face, className, remark) {
  const text = typeof face === "boolean" ? (face ? "yes" : "no") : spaced(String(face));
  return h(
    `span.die.${className}`,
    { title: remark || null },
    text,
    h("span.unseen", {}, remark ? ` (${remark}) ` : " "),
  );
}
