// The description of the question's module, and how the question follows its text being edited.
//
// A text that is half written may lack an input or the whole rule. What no longer applies is taken
// out of the question, so that no error blames it, and is put back when it applies again.

/** @import { App, Game, Question, Reply, Rule, Setting } from "./types.js" */

import { suits } from "./carry-over.js";
import { hasError } from "./mistakes.js";
import { applySettings } from "./settings.js";

const NAME_OR_NOTHING = /^([\p{ID_Start}_]\p{ID_Continue}*)?$/u;
const NOTHING_ASKED = {
  ...{ of: null, given: null, figure: null },
  ...{ rows: null, rowValues: null, columns: null, columnValues: null },
};

/**
 * What the question was last fitted to.
 * @typedef {object} Fitted
 * @property {string[]} names The game's rules.
 * @property {Rule | null} rule
 * @property {Setting[]} aside The settings whose inputs have gone.
 */

/**
 * @typedef {object} State
 * @property {string} identity The module's.
 * @property {Game | null} game The last good description, which outlasts a mistake.
 * @property {string | null} asked The question's rule, unless another has been chosen since.
 * @property {Fitted | null} fitted
 * @property {{ question: Question, fitted: Fitted } | null} lost For a rule that has gone.
 * @property {Map<string, string>} renamed Each old name's new one, for the Back button's sake.
 */

/** @type {(identity: string) => State} */
const newState = (identity) => {
  return { identity, game: null, asked: null, fitted: null, lost: null, renamed: new Map() };
};
let state = newState("");

/**
 * @param {App} app
 * @returns {Pick<App, "game" | "loadErrors" | "question">}
 */
export function currentGame(app) {
  const [{ question }, identity] = [app, app.files.identity(app.module)];
  if (state.identity !== identity) state = newState(identity);
  if (state.asked !== question.rule) {
    const fitted = state.fitted && { ...state.fitted, rule: null, aside: [] };
    state = { ...state, asked: question.rule, fitted, lost: null };
  }
  const old = state.game;
  /** @type {Reply<Game> | null} */
  const reply = app.ask("form", { rule: question.rule });
  if (!reply?.answer) return { question, game: old, loadErrors: reply?.mistakes };

  const fresh = reply.answer;
  const { houseMistakes } = fresh;
  const isBroken = hasError(houseMistakes);
  // A half-typed house rule does not take its new fields out of the form.
  if (isBroken && old && old.rule?.name === fresh.rule?.name)
    state.game = { ...old, houseMistakes };
  else if (isBroken || !isMissing(fresh, question)) state.game = fresh;

  const changes = app.isStale("form") || isBroken ? null : fit(app, fresh);
  if (!changes) return { question, game: state.game, loadErrors: undefined };
  const corrected = { ...question, ...changes };
  state.asked = corrected.rule;
  app.change(changes, undefined, { replace: true });
  // The rest of this drawing waits for the right form, and asks nothing of the old question.
  app.ask("form", { rule: corrected.rule });
  return { question: corrected, game: state.game, loadErrors: undefined };
}

/** @param {Game} game */
function ruleNames(game) {
  return game.groups.flatMap(({ rules }) => rules.map(({ text }) => text));
}

/**
 * The host takes an unknown name for a script, and finds no result in it.
 * @param {Game} game
 * @param {Question} question
 */
function isMissing(game, { settings }) {
  const { rule } = game;
  if (!rule || rule.inputs.length > 0 || rule.figures.length > 0) return false;
  const isKnown = [...ruleNames(game), ...settings.map(([name]) => name)].includes(rule.name);
  return !isKnown && NAME_OR_NOTHING.test(rule.name);
}

/**
 * The changes that fit the question to the game as it now is, if it needs any.
 * @param {App} app
 * @param {Game} game
 * @returns {Partial<Question> | null}
 */
function fit(app, game) {
  const { question } = app;
  const [{ rule }, names, { lost }] = [game, ruleNames(game), state];
  const found = lost && successor(lost.question.rule ?? "", lost.fitted.names, names);
  if (lost && found !== null) {
    [state.fitted, state.lost] = [lost.fitted, null];
    const { view, file, files, module, with: houseRules } = question;
    return { ...lost.question, view, file, files, module, with: houseRules, rule: found };
  }
  if (!rule) return null;
  const fitted = state.fitted ?? { names, rule: null, aside: [] };
  if (isMissing(game, question)) return replaceRule(app, rule.name, fitted, names);

  const { settings, aside } = sortSettings(question.settings, fitted, rule);
  state.fitted = { names, rule, aside };
  // The default rule goes in the URL, except that the front page follows its text.
  const name = question.module === null ? question.rule : rule.name;
  const isSame = name === question.rule && String(settings) === String(question.settings);
  return isSame ? null : { rule: name, settings };
}

/**
 * Follows a rule that has been renamed, or else falls back to the main one.
 * @param {App} app
 * @param {string} name
 * @param {Fitted} fitted
 * @param {string[]} names
 * @returns {Partial<Question>}
 */
function replaceRule({ question, toast }, name, fitted, names) {
  const renamed = successor(name, fitted.names, names);
  if (renamed !== null) {
    for (const [old, now] of state.renamed) if (now === name) state.renamed.set(old, renamed);
    state.renamed.set(name, renamed);
    return { rule: renamed };
  }
  const what = name ? `rule called “${name}”` : "script of its own";
  if (names.length > 0) toast(`This game has no ${what}, so its main rule is shown.`);
  state.lost ??= { question, fitted };
  state.fitted = { names, rule: null, aside: question.settings };
  return { ...NOTHING_ASKED, rule: null, settings: [] };
}

/**
 * What a rule is called now: the same, the only new name, or the new name in its place.
 * @param {string} name
 * @param {string[]} before
 * @param {string[]} now
 */
function successor(name, before, now) {
  const added = before.includes(name) ? now.filter((each) => !before.includes(each)) : [];
  const inPlace = added.find((each) => added.length === 1 || each === now[before.indexOf(name)]);
  const known = [name, inPlace, state.renamed.get(name)];
  return known.find((each) => each !== undefined && now.includes(each)) ?? null;
}

/**
 * Puts aside the settings that have lost their controls, and brings back those that have one again.
 * @param {Setting[]} all
 * @param {Fitted} fitted
 * @param {Rule} rule
 */
function sortSettings(all, fitted, rule) {
  const [before, now] = [fitted.rule ?? rule, rule].map((each) =>
    applySettings(each, all).others.map(([name]) => name),
  );
  const gone = all.filter(([name]) => now.includes(name) && !before.includes(name));
  const waiting = fitted.aside.filter(([name]) => !all.some(([known]) => known === name));
  // An input that comes back takes whatever it had, but another rule's takes only what suits it.
  const { others } = applySettings(rule, waiting);
  const back = waiting.filter((setting) =>
    fitted.rule && !state.lost
      ? !others.some(([name]) => name === setting[0])
      : suits(rule, setting),
  );
  return {
    settings: [...all.filter((setting) => !gone.includes(setting)), ...back],
    aside: [...waiting.filter((setting) => !back.includes(setting)), ...gone],
  };
}
