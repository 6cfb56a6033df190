// Holds a player, or one of a player's decisions, to best play, to habit or to random play.

/** @import { App, Decision, Rule } from "./types.js" */

import { h, options, select } from "./dom.js";
import { capitalised } from "./tables.js";

/** A rule that takes its player as an input could be given any word of the enum, even these. */
const NO_PLAYER = /^(neither|nobody|none|both|draw)$/;

/**
 * Nothing, for a rule with no decisions.
 * @param {App} app
 * @param {Rule} rule
 */
export function playControl(app, rule) {
  const { play } = app.question;
  if (!rule.decisions?.length) return null;
  const real = rule.decisions.filter(({ player }) => !NO_PLAYER.test(player.text));
  const players = [...Map.groupBy(real, ({ player }) => player.text).values()];
  const own = rule.isGame ? "Best play" : "As the rules say";
  const rows = players.flatMap((decisions) => {
    const { player } = decisions[0];
    const whole = { what: player.text, label: player.label, own, decisions, isPart: false };
    const parts = decisions.map((decision) => ({
      what: `${player.text}:${decision.label}`,
      label: capitalised(decision.label),
      own: "The same",
      decisions: [decision],
      isPart: true,
    }));
    return decisions.length > 1 ? [whole, ...parts] : [whole];
  });
  const others = play.filter((held) => !rows.some(({ what }) => held.startsWith(`${what}=`)));
  return h(
    "details.group.plays",
    { id: "plays", open: play.length > 0 || app.question.view === "best" },
    h("summary", {}, "How they play", play.length > 0 && h("span.preset", {}, "held")),
    h(
      "div",
      {},
      rows.map((row, position) => playRow(app, rule, row, `play-${position}`)),
    ),
    h(
      "div",
      {},
      others.map((held) => otherPlay(app, held)),
    ),
    rule.isGame && h("p.note", {}, "The rest is played as well as it can be."),
  );
}

/**
 * @param {App} app
 * @param {Rule} rule
 * @param {{ what: string, label: string, own: string, decisions: Decision[], isPart: boolean }} row
 * @param {string} id
 */
function playRow(app, rule, { what, label, own, decisions, isPart }, id) {
  const isOwn = (/** @type {string} */ held) => held.startsWith(`${what}=`);
  const how = app.question.play.findLast(isOwn)?.slice(what.length + 1) ?? "";
  const hasHabit = decisions.every((decision) => decision.hasHabit);
  const ways = [
    { label: own, text: "" },
    ...(isPart && rule.isGame ? [{ label: "Best play", text: "best" }] : []),
    ...(hasHabit ? [{ label: "By habit", text: "usual" }] : []),
    { label: "At random", text: "random" },
  ];
  if (!ways.some(({ text }) => text === how)) ways.push({ label: how, text: how });
  const hold = (/** @type {string} */ way) => {
    const rest = app.question.play.filter((held) => !isOwn(held));
    app.change({ play: way ? [...rest, `${what}=${way}`] : rest });
  };
  const owner = isPart && h("span.unseen", {}, `${decisions[0].player.label}: `);
  return h(
    isPart ? "div.field.part" : "div.field",
    {},
    h("label", { for: id }, owner, label),
    h("div.control", {}, select(id, options(ways), how, hold)),
  );
}

/**
 * One that was written in the address, and that no row stands for.
 * @param {App} app
 * @param {string} held
 */
function otherPlay(app, held) {
  const onclick = () => app.change({ play: app.question.play.filter((other) => other !== held) });
  return h(
    "p.held",
    {},
    h("code", {}, held),
    h("button.remove", { "aria-label": `Release ${held}`, onclick }, "×"),
  );
}
