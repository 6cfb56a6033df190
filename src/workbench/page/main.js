// The workbench: renders the page from the question in the URL, again after every change.

/** @import { App, Files, Game, Question, Reply } from "./types.js" */

import { BLANK, toUrl, link, parseUrl } from "./address.js";
import { catalogue } from "./catalogue.js";
import { h, render } from "./dom.js";
import { gamePage } from "./game.js";
import { hasError, withInlineCode } from "./mistakes.js";
import { orphanedSettings } from "./settings.js";
import { Feed, pollFiles } from "./server.js";

/** Changes from one control within this many milliseconds are one step for the Back button. */
const COALESCE_MS = 800;
const STOPPED = "The workbench has stopped. Run `wgr serve` again, and this page will carry on.";

const page = /** @type {HTMLElement} */ (document.getElementById("page"));
let question = parseUrl(location);
/** @type {Files | null} */
let files = null;
let isStopped = false;
/** Counts the changes to the files. No request is made before the first poll. */
let version = 0;
/** @type {{ module: string | null, game: Game } | null} */
let cachedGame = null;
/** @type {Map<string, Feed>} */
const feeds = new Map();
/** @type {{ source?: string, time: number, timer?: number }} */
let lastChange = { time: 0 };
let width = 0;
/** @type {Element | null} */
let measured = null;
// Drawing inside the observer's callback could change the size that it is reporting.
const resizes = new ResizeObserver(() => setTimeout(measure));

/**
 * @param {Partial<Question>} changes
 * @param {string} [source]
 */
function change(changes, source) {
  const [before, time] = [question, performance.now()];
  question = { ...question, ...changes };
  const continues =
    source !== undefined && source === lastChange.source && time - lastChange.time < COALESCE_MS;
  clearTimeout(lastChange.timer);
  // Browsers throttle history updates, so the last one is repeated.
  lastChange = {
    source,
    time,
    timer: window.setTimeout(() => updateHistory("replaceState"), COALESCE_MS),
  };
  updateHistory(continues || toUrl(before) === toUrl(question) ? "replaceState" : "pushState");
  onNavigate(before);
}

/** @param {"pushState" | "replaceState"} how */
function updateHistory(how) {
  try {
    history[how](null, "", toUrl(question));
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

/** @param {Question} before */
function onNavigate(before) {
  const isAnotherPage = before.module !== question.module;
  for (const [route, feed] of feeds) {
    if (isAnotherPage || (before.rule !== question.rule && route !== "form")) dropFeed(route, feed);
  }
  draw();
  if (isAnotherPage) {
    scrollTo(0, 0);
    document.getElementById("title")?.focus();
  }
}

/**
 * @param {string} route
 * @param {Feed} feed
 */
function dropFeed(route, feed) {
  feed.stop();
  feeds.delete(route);
}

function draw() {
  /** @type {Set<Feed>} */
  const used = new Set();
  /** @type {App["ask"]} */
  const ask = (route, body) => {
    const feed = feeds.get(route) ?? new Feed(route, draw);
    feeds.set(route, feed);
    // Other requests depend on the form, so they wait for it.
    const waits = isStopped || (route !== "form" && feeds.get("form")?.isStale);
    if (!waits) feed.request(body, String(version));
    used.add(feed);
    return feed.reply;
  };
  const loadErrors = question.module === null ? undefined : refreshGame(ask);
  const game = cachedGame?.module === question.module ? cachedGame.game : null;
  /** @type {App} */
  const app = { question, game, change, ask, width, redraw: draw };
  const main = question.module === null ? catalogue(app, files) : gamePage(app, loadErrors);
  for (const [route, feed] of feeds) if (!used.has(feed)) dropFeed(route, feed);

  const isBusy = !isStopped && [...used].some((feed) => feed.isStale);
  const focused = document.activeElement?.id;
  render(page, header(app, isBusy), h("main", { "data-busy": String(isBusy) }, main));
  if (focused && document.activeElement === document.body)
    document.getElementById(focused)?.focus();
  const title = [game?.rule?.label, game?.title, "wgr workbench"].filter(Boolean).join(" · ");
  if (title !== document.title) document.title = title;
  const container = document.querySelector(".answer");
  if (container !== measured) resizes.disconnect();
  if (container && container !== measured) resizes.observe(container);
  measured = container;
}

/**
 * Updates `cachedGame`, and returns the module's errors, if any.
 * @param {App["ask"]} ask
 */
function refreshGame(ask) {
  const { module, rule, house } = question;
  /** @type {Reply<Game> | null} */
  const reply = ask("form", { module, rule, house });
  if (!reply?.answer) return reply?.mistakes;
  const fresh = reply.answer;
  // A half-typed house rule does not take its new fields out of the form.
  const isKept =
    cachedGame?.module === module &&
    cachedGame.game.rule?.name === fresh.rule?.name &&
    hasError(fresh.house.mistakes);
  const old = cachedGame?.module === module ? cachedGame.game : null;
  cachedGame = { module, game: isKept && old ? { ...old, house: fresh.house } : fresh };
  if (!fresh.rule || feeds.get("form")?.isStale) return undefined;

  // Put the default rule in the URL, and drop settings whose inputs have been removed.
  const gone = cachedGame.game.rule
    ? orphanedSettings(old?.rule, cachedGame.game.rule, question.settings)
    : [];
  if (rule !== null && gone.length === 0) return undefined;
  const settings = question.settings.filter(([name]) => !gone.includes(name));
  question = { ...question, rule: fresh.rule.name, settings };
  updateHistory("replaceState");
  return refreshGame(ask);
}

/**
 * @param {App} app
 * @param {boolean} isBusy
 */
function header(app, isBusy) {
  const die = h("img", { src: "/internal/page/icon.svg", alt: "", width: 24, height: 24 });
  return h(
    "header",
    {},
    h(
      "div.masthead",
      {},
      link(app, BLANK, { class: "brand" }, die, h("strong", {}, "wgr"), "workbench"),
      h("span.working", { "aria-hidden": "true", "data-busy": String(isBusy) }, "Working…"),
      question.module !== null && link(app, BLANK, { id: "all-games" }, "All games"),
    ),
    h("div", { role: "alert" }, isStopped && h("p.stopped", {}, withInlineCode(STOPPED))),
  );
}

/** Charts are rendered at their container's width, so that their text is not scaled. */
function measure() {
  const available = measured?.clientWidth ?? width;
  // A scroll bar that comes and goes must not start an endless round of redrawing.
  if (Math.abs(available - width) <= 20) return;
  width = available;
  draw();
}

addEventListener("popstate", () => {
  const before = question;
  clearTimeout(lastChange.timer);
  [question, lastChange] = [parseUrl(location), { time: 0 }];
  onNavigate(before);
});
pollFiles((found) => {
  [files, isStopped, version] = [found ?? files, found === null, version + 1];
  draw();
});
