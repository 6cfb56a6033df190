// The editor: a widget to type in, with the core's colours, its mistakes and their fixes.

/** @import { App, Diagnostic, Reply } from "./types.js" */
/** @import { EditorOptions, Mistake } from "./editor/types.js" */

import { h, memo, render } from "./dom.js";
import { editsBetween } from "./editor/edits.js";
import { createPlainEditor } from "./editor/plain.js";
import { diagnosticList, fileLocation, hasError, withInlineCode } from "./mistakes.js";

/** A word that is half typed is not yet a mistake. */
const TYPING_PAUSE_MS = 300;
/** A compact editor with this many lines numbers them. */
const SEVERAL_LINES = 4;
/** How many editors keep their undo history, on the page or off it. */
const MAX_SESSIONS = 30;

/** @type {Map<string, Session>} By id, the most recently drawn last. */
const sessions = new Map();
/** @type {Session | null} The one whose text was last changed from outside. */
let lastReplaced = null;

/**
 * It is called on every redraw. A `text` that differs from the widget's replaces that, as one
 * step for undo.
 * @param {App} app
 * @param {EditorOptions} options
 */
export function editor(app, options) {
  const session = sessions.get(options.id) ?? new Session(app, options);
  sessions.delete(options.id);
  sessions.set(options.id, session);
  if (sessions.size > MAX_SESSIONS) sessions.delete([...sessions.keys()][0]);
  session.update(app, options);
  return memo(options.id, [session], () => session.element);
}

// The focus is then on the button that changed the text, or nowhere.
addEventListener("keydown", (event) => {
  const isUndo = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key === "z";
  const hasOwnUndo = event.target instanceof Element && event.target.matches(":read-write");
  if (!isUndo || hasOwnUndo || event.defaultPrevented || !lastReplaced?.element.isConnected) return;
  event.preventDefault();
  lastReplaced.widget.undo();
});

/** One document's widget, and what the core last said about its text. */
class Session {
  element = h("div.editor");
  #app;
  #options;
  #bar = h("div.editor-bar");
  #list = h("div.editor-mistakes");
  /** @type {{ text: string | null, mistakes: Mistake[], failures: Diagnostic[] }} */
  #checked = { text: null, mistakes: [], failures: [] };
  /** What came of pressing Format, until the text next changes. */
  #notice = "";
  #settings = "";
  #isReplacing = false;
  /** Whether the list has yet to be drawn with the mistakes in a new text. */
  #hasNews = false;
  /** @type {number | undefined} Set from a keystroke until typing pauses. */
  #typing;
  /** @type {WeakSet<object>} The replies that have been passed on to the widget. */
  #used = new WeakSet();

  /**
   * @param {App} app
   * @param {EditorOptions} options
   */
  constructor(app, options) {
    this.#app = app;
    this.#options = options;
    this.widget = (app.host.createEditor ?? createPlainEditor)(withLineFeeds(options.text), {
      onChange: () => this.#onChange(),
      format: () => this.#format(),
      complete: async (offset, signal) =>
        (await this.#call("complete", { offset }, signal)).answer ?? null,
      hover: async (offset) => (await this.#call("hover", { offset })).answer ?? null,
      describe: (mistake) =>
        h(
          "div",
          {},
          diagnosticList([mistake], () => this.#actions(mistake)),
        ),
    });
    this.#list.id = `${options.id}-mistakes`;
    this.element.append(h("div.editor-frame", {}, this.widget.element, this.#bar), this.#list);
  }

  /**
   * @param {App} app
   * @param {EditorOptions} options
   */
  update(app, options) {
    [this.#app, this.#options] = [app, options];
    const text = withLineFeeds(options.text);
    if (text !== this.widget.text()) {
      this.#isReplacing = true;
      this.widget.edit(editsBetween(this.widget.text(), text));
      this.#isReplacing = false;
      lastReplaced = this;
    }
    const coloured = this.#freshReply("colours");
    if (coloured) this.widget.setColours(coloured.answer ?? []);
    const checked = this.#typing === undefined && this.#freshReply("mistakes");
    if (checked) {
      this.#hasNews = text !== this.#checked.text && checked.answer?.length > 0;
      this.#checked = { text, mistakes: checked.answer ?? [], failures: checked.mistakes ?? [] };
      this.widget.setMistakes(this.#checked.mistakes);
    }
    this.#configure();
    // `render` cannot be called while the page is being built.
    queueMicrotask(() => this.#draw());
  }

  /** What the core calls the text, or `null` if it is not rules. */
  get #module() {
    const { path, isScript, isReadOnly } = this.#options;
    if (isRuleFile(path) || (isReadOnly && !path.includes("."))) return path;
    return isScript ? "script.wgr" : null;
  }

  #onChange() {
    clearTimeout(this.#typing);
    [this.#typing, this.#notice] = [undefined, ""];
    if (this.#isReplacing) return;
    this.#typing = window.setTimeout(() => this.#checkNow(), TYPING_PAUSE_MS);
    this.#options.onChange?.(this.widget.text());
  }

  #checkNow() {
    clearTimeout(this.#typing);
    this.#typing = undefined;
    this.#app.redraw();
  }

  #body() {
    const module = this.#module ?? "";
    return { module, with: [], files: isRuleFile(module) ? { [module]: this.widget.text() } : {} };
  }

  /**
   * A route's reply about the text as it stands, the first time that there is one.
   * @param {string} route
   * @returns {Reply<any> | null}
   */
  #freshReply(route) {
    if (this.#module === null) return null;
    const name = `${this.#options.id}-${route}`;
    const reply = this.#app.ask(route, this.#body(), name);
    if (!reply || this.#app.isStale(name) || this.#used.has(reply)) return null;
    this.#used.add(reply);
    return reply;
  }

  /**
   * @param {string} route
   * @param {object} fields
   * @param {AbortSignal} [signal]
   * @returns {Promise<Reply<any>>}
   */
  async #call(route, fields = {}, signal) {
    if (this.#module === null) return { answer: null };
    return this.#app.call(route, { ...fields, ...this.#body() }, signal);
  }

  async #format() {
    if (this.#options.isReadOnly || this.#module === null) return;
    const text = this.widget.text();
    /** @type {Reply<string>} */
    const reply = await this.#call("format");
    if (text !== this.widget.text()) return;
    if (reply.mistakes) {
      const [{ line, message }] = reply.mistakes;
      this.#notice = `Not formatted${line ? `, because of line ${line}` : ""}: ${message}.`;
    } else if (reply.answer === text) {
      this.#notice = "It is tidy already.";
    } else {
      this.widget.edit(editsBetween(text, reply.answer));
      [lastReplaced, this.#notice] = [this, "Formatted."];
    }
    this.#checkNow();
  }

  #configure() {
    const { id, label, isReadOnly = false, isCompact = false, isScript } = this.#options;
    const attributes = {
      id: `${id}-text`,
      "aria-label": label,
      "aria-describedby": this.#list.id,
      "aria-invalid": String(hasError(this.#checked.mistakes)),
      spellcheck: "false",
      autocapitalize: "off",
      autocorrect: "off",
    };
    const placeholder = isScript ? "Type some dice: 2d6 + 1" : "";
    const settings = { attributes, placeholder, isReadOnly, wraps: isCompact };
    if (this.#settings !== JSON.stringify(settings)) this.widget.configure(settings);
    this.#settings = JSON.stringify(settings);
    const isShort = this.widget.text().split("\n", SEVERAL_LINES).length < SEVERAL_LINES;
    this.element.classList.toggle("editor-compact", isCompact);
    this.element.classList.toggle("editor-short", isCompact && isShort);
  }

  #draw() {
    const { id, isReadOnly, isCompact } = this.#options;
    const { text, mistakes, failures } = this.#checked;
    const isRules = this.#module !== null;
    const status = isRules && text !== null && failures.length === 0 && summary(mistakes);
    const format = { id: `${id}-format`, title: "Shift+Alt+F", onclick: () => this.#format() };
    this.#bar.classList.toggle("unseen", isCompact || !isRules);
    render(
      this.#bar,
      h("p", { role: "status" }, this.#notice ? withInlineCode(this.#notice) : status),
      isRules && !isReadOnly && !isCompact && h("button.quiet", format, "Format"),
    );
    const actions = (/** @type {Diagnostic} */ each) => {
      const mistake = /** @type {Mistake} */ (each);
      return this.#actions(mistake, this.#lineButton(mistake));
    };
    render(this.#list, diagnosticList(failures), diagnosticList(mistakes, actions));
    if (this.#hasNews && this.widget.element.matches(":focus-within")) {
      // The list may have grown over the cursor, or off the screen.
      this.#list.scrollIntoView({ block: "nearest" });
      this.widget.revealCursor();
    }
    this.#hasNews = false;
    // A list that scrolls, and has no button to tab to, is reached in this way.
    this.#list.tabIndex = failures.length > 0 ? 0 : -1;
  }

  /** @param {Mistake} mistake */
  #lineButton(mistake) {
    const text = this.#checked.text ?? "";
    if (this.#options.isCompact && !text.includes("\n")) return null;
    const line = text.slice(0, mistake.from).split("\n").length;
    const [disabled, onclick] = [text !== this.widget.text(), () => this.widget.select(mistake)];
    return h("button.quiet", { disabled, onclick }, `Line ${line}`);
  }

  /**
   * @param {Mistake} mistake
   * @param {HTMLElement | null} lineButton
   */
  #actions(mistake, lineButton = null) {
    // The edits are right only for the text that was checked.
    const { text } = this.#checked;
    const fixes = (this.#options.isReadOnly ? [] : mistake.fixes).map(({ title, edits }) => {
      const onclick = () => {
        if (text !== this.widget.text()) return;
        this.widget.edit(edits);
        this.widget.focus();
        this.#checkNow();
      };
      const disabled = text !== this.widget.text();
      return h("button.fix", { disabled, onclick }, h("b", {}, "Fix"), " ", withInlineCode(title));
    });
    return h(
      "div.editor-actions",
      {},
      mistake.isElsewhere && fileLocation(mistake),
      lineButton,
      fixes,
    );
  }
}

/** @param {Mistake[]} all */
function summary(all) {
  const errors = all.filter(({ severity }) => severity === "error").length;
  /** @type {(number: number, noun: string) => string} */
  const count = (number, noun) => `${number || "No"} ${noun}${number === 1 ? "" : "s"}`;
  const warnings = all.length > errors ? `, ${count(all.length - errors, "warning")}` : "";
  return count(errors, "mistake") + warnings;
}

/** @param {string} path */
function isRuleFile(path) {
  return /\.wgr$/i.test(path);
}

/**
 * The text as either widget would hold it.
 * @param {string} text
 */
function withLineFeeds(text) {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}
