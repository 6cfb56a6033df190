// Completion and hover, both answered by the core.

/** @import { CompletionContext, CompletionResult } from "@codemirror/autocomplete" */
/** @import { EditorView } from "@codemirror/view" */
/** @import { WidgetServices } from "../../../src/workbench/page/editor/types.js" */

import {
  acceptCompletion,
  autocompletion,
  moveCompletionSelection,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { Prec } from "@codemirror/state";
import { hoverTooltip, keymap } from "@codemirror/view";

import { h, prose } from "../../../src/workbench/page/dom.js";

/** The start of a name that is not dice, or a mark after which there are only a few choices. */
const TRIGGER = /(?:(?<!\p{XID_Continue})(?![dD]\d*$)[\p{XID_Start}_]\p{XID_Continue}*|[."])$/u;
const BAR = /([█-▏]+)/;
const NAME = /^\p{XID_Continue}*$/u;

/** @param {WidgetServices} services */
export function completion(services) {
  /**
   * @param {CompletionContext} context
   * @returns {Promise<CompletionResult | null>}
   */
  async function source(context) {
    const { state, pos, explicit } = context;
    const before = state.sliceDoc(state.doc.lineAt(pos).from, pos);
    if (state.readOnly || !(explicit || TRIGGER.test(before))) return null;
    const controller = new AbortController();
    context.addEventListener("abort", () => controller.abort());
    const found = await services.complete(pos, controller.signal);
    if (!found) return null;
    const options = found.items.map(({ label, insert, kind, heading, doc }, rank) => ({
      label,
      apply: insert,
      detail: kind,
      sortText: String(rank).padStart(6, "0"),
      info: doc || heading !== label ? () => card({ heading, doc, odds: null }) : undefined,
    }));
    return { from: found.from, to: found.to, options, validFor: NAME };
  }
  /** @param {EditorView} view */
  const acceptFirst = (view) =>
    (selectedCompletion(view.state) !== null || moveCompletionSelection(true)(view)) &&
    acceptCompletion(view);
  return [
    // Nothing is chosen at first, so that Enter after a new word does not replace it.
    autocompletion({ override: [source], icons: false, selectOnOpen: false, filterStrict: true }),
    Prec.high(keymap.of([{ key: "Tab", run: acceptFirst }])),
  ];
}

/** @param {WidgetServices} services */
export function hover(services) {
  return hoverTooltip(
    async (_, offset, side) => {
      const found = await services.hover(side < 0 ? Math.max(0, offset - 1) : offset);
      return found && { pos: found.from, end: found.to, create: () => ({ dom: card(found) }) };
    },
    { hideOnChange: true },
  );
}

/** @param {{ heading: string | null, doc: string, odds: string | null }} about */
function card({ heading, doc, odds }) {
  const chart = odds?.split(BAR).map((piece, at) => (at % 2 ? h("span", {}, piece) : piece));
  const parts = [heading && h("code", {}, heading), prose(doc), chart && h("pre", {}, chart)];
  return h("div.editor-card", {}, parts);
}
