// The site's editor widget: CodeMirror, which knows of wgr only what the core tells it.

/** @import { EditorFactory } from "../../../src/workbench/page/editor/types.js" */

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory, undo } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { search, searchKeymap } from "@codemirror/search";
import { Compartment, EditorState } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";

import { completion, hover } from "./assistance.js";
import { language } from "./language.js";
import { marks, setColours, setMistakes } from "./marks.js";
import { theme } from "./theme.js";

/** @type {EditorFactory} */
export function createEditor(text, services) {
  const settings = new Compartment();
  const view = new EditorView({
    doc: text,
    extensions: [
      settings.of([]),
      theme,
      language,
      marks,
      completion(services),
      hover(services),
      lineNumbers(),
      highlightActiveLineGutter(),
      highlightSpecialChars(),
      history(),
      bracketMatching(),
      closeBrackets(),
      search({ top: true }),
      // Tab is left to the browser, so that it leaves the editor.
      keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...searchKeymap, ...historyKeymap]),
      EditorView.domEventHandlers({
        // By its code, since on a Mac these keys make a letter.
        keydown(event) {
          const isFormat = event.shiftKey && event.altKey && event.code === "KeyF";
          if (isFormat) services.format();
          return isFormat;
        },
      }),
      EditorView.updateListener.of((update) => {
        if (!update.docChanged) return;
        text = update.state.doc.toString();
        services.onChange();
      }),
    ],
  });
  return {
    element: view.dom,
    text: () => text,
    configure({ attributes, placeholder: hint, isReadOnly, wraps }) {
      const inputmode = isReadOnly ? "none" : "text";
      const effects = settings.reconfigure([
        EditorView.contentAttributes.of({ ...attributes, inputmode, tabindex: "0" }),
        EditorState.readOnly.of(isReadOnly),
        hint ? placeholder(hint) : [],
        wraps ? EditorView.lineWrapping : [],
      ]);
      view.dispatch({ effects });
    },
    edit(edits) {
      const changes = view.state.changes(edits);
      const selection = view.state.selection.map(changes, 1);
      view.dispatch({ changes, selection, annotations: isolateHistory.of("full") });
    },
    undo() {
      view.focus();
      undo(view);
    },
    setColours: (colours) => view.dispatch(setColours(colours)),
    setMistakes: (mistakes) => view.dispatch(...setMistakes(view.state, mistakes, services)),
    select({ from, to }) {
      const effects = EditorView.scrollIntoView(from, { yMargin: 60, xMargin: 80 });
      view.dispatch({ selection: { anchor: from, head: to }, effects });
      view.focus();
    },
    focus: () => view.focus(),
    revealCursor: () => view.dispatch({ scrollIntoView: true }),
  };
}
