// The workbench: renders the page from the question in the URL, again after every change.

/** @import { App, Folder, Host, Question } from "./types.js" */

import { parseUrl, toUrl } from "./address.js";
import { currentGame } from "./current-game.js";
import { h, render } from "./dom.js";
import { Feed } from "./feed.js";
import { houseAsFile, visitLink } from "./files/links.js";
import { acceptDrops } from "./files/opening.js";
import { SCRATCH, Workspace } from "./files/workspace.js";
import { frontPage } from "./front-page.js";
import { gamePage } from "./game.js";
import { damagedLink, header } from "./header.js";
import { followHistory, record } from "./history.js";
import { hasError } from "./mistakes.js";
import { toast } from "./toasts.js";

/** @type {Host} */
let host;
let question = parseUrl(location);
/** @type {Folder | null} */
let folder = null;
/** @type {"starting" | "running" | "stopped"} */
let hostState = "starting";
/** Counts the changes to the folder. */
let folderVersion = 0;
/** @type {Map<string, Feed>} */
const feeds = new Map();
/** @type {Set<Feed>} Those that the drawing in hand has asked. */
const used = new Set();
let isDrawing = false;
let isDrawDue = false;
let width = 0;
/** @type {Element | null} */
let measured = null;
// Drawing inside the observer's callback could change the size that it is reporting.
const resizes = new ResizeObserver(() => setTimeout(measure));
const files = new Workspace({ onChange: drawSoon, onMove: followFiles, say: toast });

/** @param {Host} given */
export function start(given) {
  host = given;
  if (host.packed && !location.search) {
    question = parseUrl(new URL(host.packed.address, location.href));
    record(question, true);
  }
  followHistory(() => navigate(parseUrl(location)));
  acceptDrops(snapshot);
  if (!host.watch) hostState = "running";
  host.watch?.((found) => {
    [folder, hostState] = [found ?? folder, found ? "running" : "stopped"];
    [files.served, folderVersion] = [folder?.files ?? [], folderVersion + 1];
    draw();
  });
  draw();
}

/** @type {App["change"]} */
function change(changes, source, { replace = false } = {}) {
  const next = { ...question, ...changes };
  record(next, replace || toUrl(next) === toUrl(question), source);
  navigate(next);
}

/** @param {Question} next */
function navigate(next) {
  const before = question;
  question = next;
  const isAnotherPage = before.module !== next.module;
  // The default rule is named once it is known, and what was asked about it still stands.
  const isAnotherRule = before.rule !== next.rule && before.rule !== null;
  for (const [name, feed] of feeds)
    if (isAnotherPage || (isAnotherRule && feed.isAboutRule)) dropFeed(name, feed);
  draw();
  if (isAnotherPage) {
    scrollTo(0, 0);
    document.getElementById("title")?.focus();
  }
}

/**
 * Files have moved, but it is the same page, and whatever is being typed in keeps the focus.
 * @param {(path: string) => string} moved
 */
function followFiles(moved) {
  const { module, file } = question;
  question = {
    ...question,
    module: module && moved(module),
    file: file && moved(file),
    with: question.with.map(moved),
    files: null,
  };
  record(question, true);
}

/**
 * @param {string} name
 * @param {Feed} feed
 */
function dropFeed(name, feed) {
  feed.abort();
  feeds.delete(name);
}

/** @type {App["call"]} */
function call(route, body, signal = new AbortController().signal) {
  const all = { ...files.all(), ...Reflect.get(body, "files") };
  return host.call(route, { ...subject(), ...body, files: all }, signal);
}

function subject() {
  return { module: question.module ?? SCRATCH, with: question.with };
}

/** @type {App["ask"]} */
function ask(route, body, name = route) {
  const feed = feeds.get(name) ?? new Feed(drawSoon);
  feeds.set(name, feed);
  used.add(feed);
  // A request about a rule is built from the form, so it waits until there is a good one.
  feed.isAboutRule = route !== "form" && "rule" in body;
  const waits = hostState !== "running" || (feed.isAboutRule && !hasGoodForm());
  const key = JSON.stringify([folderVersion, files.version, { ...subject(), ...body }]);
  feed.request(key, waits ? null : (signal) => call(route, body, signal));
  return feed.reply;
}

function hasGoodForm() {
  const form = feeds.get("form");
  const game = form && !form.isStale && form.reply?.answer;
  return Boolean(game) && !hasError(game.houseMistakes);
}

/** @returns {App} */
function snapshot() {
  /** @type {(action: "stop" | "retry") => (name: string) => void} */
  const onFeed = (action) => (name) => {
    feeds.get(name)?.[action]();
    draw();
  };
  return {
    question,
    module: subject().module,
    hasHouseRules: question.with.length > 0,
    game: null,
    loadErrors: undefined,
    ...{ host, folder, files, width, change, ask, call, toast, redraw: draw },
    isStale: (name) => hostState !== "running" || (feeds.get(name)?.isStale ?? true),
    stop: onFeed("stop"),
    retry: onFeed("retry"),
  };
}

function drawSoon() {
  if (!isDrawDue) queueMicrotask(() => isDrawDue && draw());
  isDrawDue = true;
}

function draw() {
  // A component may correct the question while it is drawn, and removing a control fires its blur.
  if (isDrawing) return drawSoon();
  [isDrawing, isDrawDue] = [true, false];
  try {
    drawPage();
  } finally {
    isDrawing = false;
  }
}

function drawPage() {
  used.clear();
  const app = snapshot();
  const main = content(app);
  const top = header(app, hostState === "stopped");
  for (const [name, feed] of feeds) if (!used.has(feed)) dropFeed(name, feed);

  const isUnmeasured = width === 0 && Boolean(main?.querySelector(".answer"));
  const isWaiting = hostState === "starting" || !main || isDrawDue || isUnmeasured;
  const isBusy = isWaiting || [...used].some((feed) => feed.isPending);
  const focused = document.activeElement?.id;
  document.body.dataset.busy = String(isBusy);
  render(
    /** @type {HTMLElement} */ (document.getElementById("page")),
    top,
    h("main", { "data-busy": String(isBusy), "data-stopped": hostState === "stopped" }, main),
  );
  if (focused && document.activeElement === document.body)
    document.getElementById(focused)?.focus();
  const names = question.module === null ? [] : [app.game?.rule?.label, app.game?.title];
  const title = [...names, "wgr workbench"].filter(Boolean).join(" · ");
  if (title !== document.title) document.title = title;
  const container = document.querySelector(".answer");
  if (container !== measured) resizes.disconnect();
  if (container && container !== measured) resizes.observe(container);
  measured = container;
}

/** @param {App} app */
function content(app) {
  if (question.house !== null) {
    const asked = question;
    if (hostState !== "starting")
      houseAsFile(app).then((changes) => {
        if (question === asked) change(changes, undefined, { replace: true });
      });
    return null;
  }
  const link = visitLink(files, question.files, host, draw);
  if (link !== "ready") return link === "damaged" ? damagedLink(app) : null;
  Object.assign(app, currentGame(app));
  return question.module === null ? frontPage(app) : gamePage(app);
}

/** Charts are rendered at their container's width, so that their text is not scaled. */
function measure() {
  const available = measured?.clientWidth ?? width;
  // A scroll bar that comes and goes must not start an endless round of redrawing.
  if (Math.abs(available - width) <= 20) return;
  width = available;
  draw();
}
