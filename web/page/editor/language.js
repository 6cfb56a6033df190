// What typing needs to know at once: wgr's comments, brackets and indentation.

import { indentOnInput, indentService } from "@codemirror/language";
import { EditorState } from "@codemirror/state";

const LANGUAGE_DATA = [
  {
    commentTokens: { line: "#" },
    // An apostrophe is only ever part of some prose.
    closeBrackets: { brackets: ["(", "[", "{", '"'] },
    indentOnInput: /^\s*[)\]}]$/,
  },
];

/** A line follows the one above, a step in after an opening bracket and out at a closing one. */
const indentation = indentService.of((context, offset) => {
  const line = context.lineAt(offset);
  let above = context.lineAt(offset, -1);
  while (above.from > 0 && (above.from === line.from || above.text.trim() === "")) {
    above = context.lineAt(above.from - 1, -1);
  }
  const opens = /^(?:"[^"]*"|[^"#])*[([{]\s*(?:#.*)?$/.test(above.text);
  const closes = /^\s*[)\]}]/.test(context.textAfterPos(line.from));
  const indent = context.countColumn(above.text, above.text.search(/\S|$/));
  return Math.max(0, indent + (Number(opens) - Number(closes)) * context.unit);
});

export const language = [
  EditorState.languageData.of(() => LANGUAGE_DATA),
  indentation,
  indentOnInput(),
];
