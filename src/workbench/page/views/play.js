// A game against best play. The seed, the side and that side's choices are all its state.

/** @import { App, Reply, Rule } from "../types.js" */
/** @import { Move, Played, Playthrough, Turn, VisibleValue } from "./games.js" */

import { h } from "../dom.js";
import { diagnosticList } from "../mistakes.js";
import { baseRequest } from "../settings.js";
import { outcomeTiles, randomSeed, steps } from "../steps.js";
import { capitalised, counted, table, wordsCell } from "../tables.js";
import { commandLine } from "./chart.js";
import { goalInWords } from "./in-words.js";

const MAX_MIXED_NAMED = 6;

/** Whether a button has been pressed that the next reply may take off the page. */
let isFocusAtRisk = false;

/**
 * @param {App} app
 * @param {Rule} rule
 */
export function play(app, rule) {
  const { gameSeed: seed, side, choices } = app.question;
  if (seed === null) {
    app.change({ gameSeed: randomSeed() }, undefined, { replace: true });
    return null;
  }
  /** @type {Reply<Played> | null} */
  const reply = app.ask("play", { ...baseRequest(app, rule), seed, side, choices });
  const played = reply?.answer;
  const game = played?.summary;
  if (isFocusAtRisk && !app.isStale("play")) queueMicrotask(keepFocus);
  return h(
    "div.play",
    {},
    toolbar(app, game),
    h(
      "div.answer",
      {},
      !reply && h("p.awaited", {}, "Your opponent is studying the game…"),
      game && aim(app, game),
      played && log(played),
      h(
        "div",
        { role: "alert" },
        diagnosticList(reply?.mistakes ?? (played?.failure ? [played.failure] : [])),
      ),
      h("div", { id: "verdict", role: "status" }, game && verdict(game)),
      h(
        "div",
        { id: "turn", tabindex: -1 },
        game?.pending && turn(app, game, game.pending),
        played && game?.score && ending(app, played),
      ),
      played && h("div.afterwards", {}, record(played), commandLine(app, played.command)),
    ),
  );
}

function keepFocus() {
  isFocusAtRisk = false;
  const focused = document.activeElement;
  if (focused === document.body || focused?.matches(":disabled"))
    document.getElementById("turn")?.focus({ preventScroll: true });
}

/**
 * @param {App} app
 * @param {string[]} choices
 */
function replay(app, choices, gameSeed = app.question.gameSeed) {
  isFocusAtRisk = true;
  app.change({ gameSeed, choices: choices.join(",") || null });
}

/**
 * @param {App} app
 * @param {Playthrough | undefined} game
 */
function toolbar(app, game) {
  const made = game?.moves.map(({ choice }) => choice) ?? [];
  const sides = game?.sides.map(({ label, text }, position) =>
    h(
      "button",
      {
        id: `side-${position}`,
        "aria-pressed": String(text === game.side.text),
        onclick: () => text !== game.side.text && app.change({ side: text, choices: null }),
      },
      capitalised(label),
    ),
  );
  return h(
    "div.actions",
    {},
    sides &&
      sides.length > 1 &&
      h("div.sides", { role: "group", "aria-label": "Your side" }, "You play", sides),
    h(
      "button.chip",
      { id: "take-back", disabled: !made.length, onclick: () => replay(app, made.slice(0, -1)) },
      "Take back a move",
    ),
    h(
      "button.chip",
      { id: "new-game", onclick: () => replay(app, [], randomSeed()) },
      "Start afresh",
    ),
  );
}

/**
 * What the side is playing for, and whether any play is held.
 * @param {App} app
 * @param {Playthrough} game
 */
function aim(app, { goal, hasGoal, side }) {
  const isHeld = app.question.play.some((held) => !held.endsWith("=best"));
  const release = () => app.change({ play: [], choices: null });
  const opposite = hasGoal ? "" : ` You, as ${side.label}, want the opposite.`;
  return h(
    "div",
    {},
    h("p.note", {}, `${capitalised(goalInWords(goal))}.${opposite}`),
    isHeld &&
      h(
        "p.in-force",
        {},
        `Some choices are made as you have held them: ${app.question.play.join(", ")}. `,
        h("button.quiet", { onclick: release }, "Release them"),
      ),
  );
}

/**
 * The story so far, or else the steps. It stays scrolled to its end.
 * @param {Played} played
 */
function log({ story, steps: all, hasDice, summary }) {
  if (story.length === 0 && !hasDice) return null;
  const [seen, fresh] = [story.slice(0, summary.linesSeen), story.slice(summary.linesSeen)];
  return h(
    "div.log",
    { id: "log", role: "group", "aria-label": "What has happened", tabindex: 0 },
    story.length === 0
      ? steps(all)
      : h(
          "div.story",
          {},
          h("div.seen", {}, steps(seen)),
          h("div", { "aria-live": "polite" }, steps(fresh)),
        ),
  );
}

/** How good the last move was. @param {Playthrough} game */
function verdict(game) {
  const move = game.moves.at(-1);
  if (!move) return null;
  const [taken, best] = [move.options[move.taken], move.options[move.best]];
  const mixed = move.options.filter(({ share }) => share);
  const shares = mixed.slice(0, MAX_MIXED_NAMED).map(({ label, share }) => `“${label}” ${share}`);
  const more = mixed.length > shares.length ? `, and ${mixed.length - shares.length} more` : "";
  const figure = game.isChance ? "your chance" : "the average";
  const isIdle = move.options.every(({ isBest }) => isBest) && mixed.length === 0;
  const sentences = taken.isBest
    ? [isIdle && "Every option was as good.", `It made ${figure} ${taken.worth}.`]
    : [
        `Best was “${best.label}”, which makes ${figure} ${best.worth}.`,
        taken.worth ? `Yours made it ${taken.worth}.` : "After yours, play might never end.",
      ];
  const title = taken.isBest
    ? "Well chosen"
    : move.cost
      ? `That cost you ${move.cost}`
      : "A mistake";
  return h(
    taken.isBest ? "div.verdict.good" : "div.verdict.poor",
    {},
    h(
      "p",
      {},
      h("strong", {}, `${title}. `),
      `${capitalised(move.label)}: you chose “${taken.label}”.`,
    ),
    h("p", {}, sentences.filter(Boolean).join(" ")),
    mixed.length > 0 &&
      h("p", {}, `Best play keeps the enemy guessing here: ${shares.join(", ")}${more}.`),
  );
}

/**
 * @param {App} app
 * @param {Playthrough} game
 * @param {Turn} pending
 */
function turn(app, game, { label, isSecret, values, options }) {
  const made = game.moves.map(({ choice }) => choice);
  const buttons = options.map((option, position) =>
    h(
      "button",
      { id: `option-${position}`, onclick: () => replay(app, [...made, option.text]) },
      capitalised(option.label),
    ),
  );
  return h(
    "section.turn",
    {},
    h("p.note", {}, `Your move ${made.length + 1}`, isSecret && ", chosen in secret"),
    h("h2", { id: "asked", "aria-live": "polite" }, capitalised(label)),
    h("div.options", { role: "group", "aria-labelledby": "asked" }, buttons),
    situation(values),
  );
}

/**
 * What the rest of the game depends on. The records of the rules that called the deciding one mostly
 * repeat the form, so they are folded away unless they have changed.
 * @param {VisibleValue[]} values
 */
function situation(values) {
  const names = [...Map.groupBy(values, ({ caller, name }) => `${caller}.${name}`).values()];
  const isMinor = (/** @type {VisibleValue[]} */ parts) =>
    parts.every(({ caller, field, isChanged }) => caller && field && !isChanged);
  const entry = (/** @type {VisibleValue[]} */ parts) => {
    const [{ caller, name, field }] = parts;
    const isShared = values.some((other) => other.name === name && other.caller !== caller);
    const place = caller && isShared && ` (${caller.toLowerCase()})`;
    const shown = parts.map((part) =>
      h(
        part.isChanged ? "dd.changed" : "dd",
        {},
        part.field && h("span.aside", {}, `${part.field} `),
        part.text,
        part.isChanged && h("span.unseen", {}, " (changed)"),
      ),
    );
    return h(field ? "div.record" : "div", {}, h("dt", {}, name, place), shown);
  };
  const [major, minor] = [names.filter((parts) => !isMinor(parts)), names.filter(isMinor)];
  const list = (/** @type {VisibleValue[][]} */ some) => h("dl.situation", {}, some.map(entry));
  return h(
    "div",
    {},
    major.length > 0 && list(major),
    minor.length > 0 &&
      h("details.further", {}, h("summary", {}, "The rest of the situation"), list(minor)),
  );
}

/**
 * @param {App} app
 * @param {Played} played
 */
function ending(app, { outcome, summary: game }) {
  const { moves, score, cost } = game;
  const mistakes = moves.filter((move) => !move.options[move.taken].isBest);
  const wanted = `you wanted it ${game.wantsMost ? "high" : "low"}`;
  const title = game.isChance
    ? `You ${score?.isWon ? "won" : "lost"}`
    : `It came to ${score?.text}, and ${wanted}`;
  const lost = cost && `, which gave away ${cost} of ${game.isChance ? "chance" : "the average"}`;
  const all = counted(moves.length, "move");
  const judgement =
    moves.length === 0
      ? "You had no decision to make this time."
      : `You made ${mistakes.length > 0 ? counted(mistakes.length, "mistake") : "no mistake"} in ${all}${lost ?? ""}.`;
  const again = (/** @type {string | null} */ seed) => () => replay(app, [], seed);
  return h(
    "section.turn.ending",
    {},
    h("h2", {}, title),
    outcomeTiles(outcome),
    h("p", { id: "judgement" }, judgement),
    mistakes.length > 0 && moveTable("Your mistakes", moves, mistakes),
    h(
      "div.actions",
      {},
      h("button.main", { id: "play-again", onclick: again(randomSeed()) }, "Play again"),
      moves.length > 0 &&
        h("button.quiet", { onclick: again(app.question.gameSeed) }, "Try the same dice again"),
    ),
  );
}

/**
 * @param {string} label
 * @param {Move[]} moves
 * @param {Move[]} shown
 */
function moveTable(label, moves, shown) {
  const rows = shown.map((move) => {
    const taken = move.options[move.taken];
    const best = taken.isBest ? taken : move.options[move.best];
    return [
      `${moves.indexOf(move) + 1}. ${capitalised(move.label)}`,
      wordsCell(taken.label),
      wordsCell(best.label),
      taken.isBest ? "nothing" : (move.cost ?? "may never end"),
    ];
  });
  return table(label, ["Move", "You took", "Best", "Cost"], rows, "moves");
}

/** Every move, and every step behind a story. @param {Played} played */
function record({ story, steps: all, summary: { moves } }) {
  const folded = (/** @type {string} */ title, /** @type {HTMLElement} */ content) =>
    h("details", {}, h("summary", {}, title), content);
  return [
    moves.length > 0 && folded("Your moves", moveTable("All your moves", moves, moves)),
    story.length > 0 && folded("Every step", steps(all)),
  ];
}
