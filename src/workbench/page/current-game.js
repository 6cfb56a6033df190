// The description of the question's module, which outlasts a mistake in its text.

/** @import { App, Game, Reply } from "./types.js" */

import { hasError } from "./mistakes.js";
import { orphanedSettings } from "./settings.js";

/** @type {{ identity: string, game: Game } | null} */
let cached = null;

/**
 * @param {App} app
 * @returns {Pick<App, "game" | "loadErrors">}
 */
export function currentGame(app) {
  const [{ question }, identity] = [app, app.files.identity(app.module)];
  const old = cached?.identity === identity ? cached.game : null;
  /** @type {Reply<Game> | null} */
  const reply = app.ask("form", { rule: question.rule });
  if (!reply?.answer) return { game: old, loadErrors: reply?.mistakes };
  const fresh = reply.answer;
  // A half-typed house rule does not take its new fields out of the form.
  const isKept = old && old.rule?.name === fresh.rule?.name && hasError(fresh.houseMistakes);
  const game = isKept ? { ...old, houseMistakes: fresh.houseMistakes } : fresh;
  cached = { identity, game };

  // Put the default rule in the URL, and drop settings whose inputs have been removed.
  if (game.rule && !app.isStale("form")) {
    const gone = orphanedSettings(old?.rule, game.rule, question.settings);
    const settings = question.settings.filter(([name]) => !gone.includes(name));
    // The front page follows its text, from a script to a rule.
    const rule = question.module === null ? question.rule : game.rule.name;
    if (rule !== question.rule || gone.length > 0)
      app.change({ rule, settings }, undefined, { replace: true });
  }
  return { game, loadErrors: undefined };
}
