// Chooses a rule's first heat map by trial, knowing nothing of the game.
//
// Each input is tried alone at a few values, and the pair and the figure that vary most are taken.
// If either of the pair fails or changes nothing, the likeliest pairs are tried whole, less any
// rows and columns that always fail.

/** @import { App, Reply, Rule, Setting } from "../types.js" */
/** @import { Probed } from "../probes.js" */

import { trial } from "../probes.js";
import { isWithin } from "../settings.js";

/**
 * @typedef {{ name: string, values: string[] }} Axis
 * @typedef {{ axes: Axis[], figure: number, score: number }} Choice
 * @typedef {NonNullable<Probed>} Cells
 */

const MAX_INPUTS = 40;
const MAX_FIGURES = 48;
const TRIED_VALUES = 4;
const TRIED_PAIRS = 6;
/** What a figure keeps of its score for each one before it, since the first say how things ended. */
const LATENESS = 0.96;

/** @type {{ key: string, alone?: Probed[], choice?: Choice | null }} */
let survey = { key: "" };

/**
 * Undefined until the trials are done, and null if they show nothing.
 * @param {App} app
 * @param {Rule} rule
 * @param {Axis[]} inputs
 * @param {string[]} figures
 */
export function surveyed(app, rule, inputs, figures) {
  const { module, given, with: houseRules } = app.question;
  const key = JSON.stringify([module, houseRules, rule.name, inputs, figures, given]);
  if (key !== survey.key) survey = { key };
  if (survey.choice !== undefined) return survey.choice;

  const run = (/** @type {Axis[][]} */ sweeps) => {
    const settings = (/** @type {Axis[]} */ axes) =>
      axes.map(({ name, values }) => /** @type {Setting} */ ([name, values.join(", ")]));
    const questions = sweeps.map((axes) => trial(app, rule, [], settings(axes)));
    const body = { rule: rule.name, questions, figures: figures.slice(0, MAX_FIGURES), given };
    /** @type {Reply<Probed[]> | null} */
    const reply = app.ask("probe", body);
    if (app.isStale("probe")) return undefined;
    // The last figure is the chance of the condition.
    const withoutCondition = (/** @type {Probed} */ cells) =>
      cells?.map((cell) => cell && (given?.trim() ? cell.slice(0, -1) : cell)) ?? null;
    return reply?.answer?.map(withoutCondition) ?? [];
  };
  const tried = shallowest(inputs);
  survey.alone ??= run(tried.map((axis) => [{ ...axis, values: spaced(axis.values) }]));
  const { alone } = survey;
  if (!alone) return undefined;
  if (!alone.some(Boolean)) return (survey.choice = null);

  const pairs = likelyPairs(tried, alone).slice(0, TRIED_PAIRS);
  const isSound = (/** @type {Axis} */ axis) => {
    const cells = alone[tried.indexOf(axis)];
    return cells?.every(Boolean) && interest(cells, pairs[0].figure) > 0;
  };
  if (pairs[0].axes.every(isSound)) return (survey.choice = pairs[0]);
  const whole = run(pairs.map(({ axes }) => axes));
  if (!whole) return undefined;
  const trimmed = pairs.map(({ axes }, at) => trim(axes, whole[at] ?? []));
  const [best] = trimmed.sort(byScore);
  return (survey.choice = best.score > 0 ? best : pairs[0]);
}

/** @type {(one: Choice, other: Choice) => number} */
const byScore = (one, other) => other.score - one.score;

/** @param {Axis[]} inputs */
function shallowest(inputs) {
  const depth = (/** @type {Axis} */ { name }) => name.split(".").length;
  const kept = inputs.toSorted((one, other) => depth(one) - depth(other)).slice(0, MAX_INPUTS);
  return inputs.filter((axis) => kept.includes(axis));
}

/** @param {string[]} values */
function spaced(values) {
  const position = (/** @type {number} */ at) => (at * (values.length - 1)) / (TRIED_VALUES - 1);
  const all = Array.from({ length: TRIED_VALUES }, (_, at) => values[Math.round(position(at))]);
  return [...new Set(all)];
}

/**
 * From 0 to 1: how much a figure varies, less for failures, and for a mean or a certainty, which
 * may only echo an input.
 * @param {Cells} cells
 * @param {number} figure
 */
function interest(cells, figure) {
  const found = cells.flatMap((cell) => cell?.[figure] ?? []);
  if (found.length < 2) return 0;
  const [low, high] = [Math.min(...found), Math.max(...found)];
  const spread = Math.min(1, (high - low) / Math.max(1, high, -low));
  const shown = found.map((number) => Math.round(number * 1000));
  const variety = Math.min(1, (new Set(shown).size - 1) / Math.min(cells.length - 1, 12));
  const chanciness = shown.filter((number) => number % 1000).length / shown.length;
  const soundness = found.length / cells.length;
  const isChance = low >= 0 && high <= 1;
  return (
    Math.sqrt(spread) * variety * (0.2 + 0.8 * chanciness) * soundness ** 2 * (isChance ? 1 : 0.5)
  );
}

/**
 * The figure with the greatest score.
 * @param {Axis[]} axes
 * @param {Probed[]} trials
 * @param {(figure: number) => number} score
 * @returns {Choice}
 */
function withBestFigure(axes, trials, score) {
  const count = Math.max(1, ...trials.map((cells) => cells?.find(Boolean)?.length ?? 0));
  const scores = Array.from({ length: count }, (_, figure) => score(figure) * LATENESS ** figure);
  const best = Math.max(...scores);
  return { axes, figure: scores.indexOf(best), score: best };
}

/**
 * Every pair, the best first; or if there is none, every input alone.
 * @param {Axis[]} inputs
 * @param {Probed[]} alone
 */
function likelyPairs(inputs, alone) {
  const scores = inputs.map((_, at) => {
    const cells = alone[at] ?? [];
    return cells.find(Boolean)?.map((_, figure) => interest(cells, figure)) ?? [];
  });
  /** @param {number[]} chosen */
  const rate = (chosen) => {
    const axes = chosen.map((at) => inputs[at]);
    // An input that changes nothing alone may yet matter beside another.
    const each = (/** @type {number} */ figure) =>
      chosen.map((at) => ((scores[at][figure] ?? 0) + 0.001) * worth(inputs[at]));
    const score = (/** @type {number} */ figure) =>
      Math.sqrt(each(figure).reduce((product, factor) => product * factor, affinity(axes)));
    return withBestFigure(
      axes,
      chosen.map((at) => alone[at]),
      score,
    );
  };
  const pairs = inputs.flatMap((one, row) =>
    inputs.flatMap((other, column) =>
      row < column && !isWithin(other.name, one.name) ? [rate([row, column])] : [],
    ),
  );
  return (pairs.length > 0 ? pairs : inputs.map((_, at) => rate([at]))).sort(byScore);
}

/**
 * Two values make a poor side of a map, and so do dozens.
 * @param {Axis} axis
 */
function worth({ values: { length } }) {
  return length > 12 ? 0.6 : Math.min(1, length / 5);
}

/**
 * One side against the other reads best, and better still by the same thing.
 * @param {Axis[]} axes
 */
function affinity(axes) {
  const [one, other = one] = axes.map(({ name }) => name.split("."));
  if (one[0] === other[0]) return 0.6;
  return one.at(-1) === other.at(-1) ? 1.4 : 1;
}

/**
 * Drops the row or the column that fails most, for as long as one fails in over half its cells.
 * @param {Axis[]} axes
 * @param {Cells} cells
 */
function trim(axes, cells) {
  const columns = axes[1]?.values.length ?? 1;
  const kept = [axes[0].values.length, columns].map((length) => [...Array(length).keys()]);
  /** @type {(rows: number[], within: number[]) => Cells} */
  const part = (rows, within) =>
    rows.flatMap((row) => within.map((column) => cells[row * columns + column] ?? null));
  for (;;) {
    const lines = kept.flatMap((side, axis) =>
      (side.length > 2 ? side : []).map((at) => {
        const line = axis === 0 ? part([at], kept[1]) : part(kept[0], [at]);
        return { axis, at, share: line.filter((cell) => !cell).length / line.length };
      }),
    );
    const [worst] = lines.sort((one, other) => other.share - one.share);
    if (!worst || worst.share <= 0.5) break;
    kept[worst.axis] = kept[worst.axis].filter((at) => at !== worst.at);
  }
  const left = part(kept[0], kept[1]);
  const smaller = axes.map(({ name, values }, axis) => ({
    name,
    values: kept[axis].map((at) => values[at]),
  }));
  const size = smaller.reduce((product, axis) => product * worth(axis), 1);
  return withBestFigure(smaller, [left], (figure) => interest(left, figure) * size);
}
