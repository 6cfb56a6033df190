// Colours and mistakes in the text. They move with each edit until the core sends new ones.

/** @import { ChangeSet, EditorState, TransactionSpec } from "@codemirror/state" */
/** @import { Colour, Mistake, WidgetServices } from "../../../src/workbench/page/editor/types.js" */

import { setDiagnostics } from "@codemirror/lint";
import { RangeSet, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, GutterMarker, gutterLineClass } from "@codemirror/view";

class MarkedLine extends GutterMarker {
  /** @param {string} severity */
  constructor(severity) {
    super();
    this.elementClass = `marked-${severity}`;
  }
}

const colours = rangeField(EditorView.decorations);
const markedLines = rangeField(gutterLineClass);

export const marks = [colours.field, markedLines.field];

/**
 * A set of ranges that feeds `facet`, and the effect that replaces it.
 * @param {import("@codemirror/state").Facet<any, any>} facet
 */
function rangeField(facet) {
  /** @type {import("@codemirror/state").StateEffectType<RangeSet<any>>} */
  const replace = StateEffect.define();
  const field = StateField.define({
    create: () => RangeSet.empty,
    update: (ranges, { effects, changes }) =>
      effects.find((effect) => effect.is(replace))?.value ?? mapRanges(ranges, changes),
    provide: (self) => facet.from(self),
  });
  return { field, replace };
}

/**
 * A range that is wholly replaced is dropped, so that it does not spread over the new text.
 * @param {RangeSet<any>} ranges
 * @param {ChangeSet} changes
 */
function mapRanges(ranges, changes) {
  changes.iterChangedRanges((filterFrom, filterTo) => {
    /** @type {(from: number, to: number) => boolean} */
    const filter = (from, to) => from < filterFrom || to > filterTo;
    if (filterFrom < filterTo) ranges = ranges.update({ filter, filterFrom, filterTo });
  });
  return ranges.map(changes);
}

/**
 * @param {Colour[]} all
 * @returns {TransactionSpec}
 */
export function setColours(all) {
  // What is typed at the end of a comment or a number most often belongs to it.
  const ranges = all.map(([from, to, shade]) =>
    Decoration.mark({ class: `shade-${shade}`, inclusiveEnd: true }).range(from, to),
  );
  return { effects: colours.replace.of(Decoration.set(ranges)) };
}

/**
 * @param {EditorState} state
 * @param {Mistake[]} all
 * @param {WidgetServices} services
 * @returns {TransactionSpec[]}
 */
export function setMistakes(state, all, services) {
  const diagnostics = all.map((mistake) => {
    const { from, to, severity, message } = mistake;
    const [markClass, renderMessage] = [`underlined-${severity}`, () => services.describe(mistake)];
    return { from, to, severity, message, markClass, renderMessage };
  });
  const lines = all.map(({ from, severity }) =>
    new MarkedLine(severity).range(state.doc.lineAt(from).from),
  );
  const effects = markedLines.replace.of(RangeSet.of(lines, true));
  return [setDiagnostics(state, diagnostics), { effects }];
}
