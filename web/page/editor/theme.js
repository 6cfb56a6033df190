// CodeMirror in the page's colours, which have their own dark values.

import { EditorView } from "@codemirror/view";

const BORDER = "1px solid var(--line)";
const TEXT = "0.88rem/1.4 system-ui, sans-serif";
const CONTROL = {
  padding: "0.2rem 0.6rem",
  border: "1px solid var(--edge)",
  borderRadius: "6px",
  background: "var(--card)",
  font: "inherit",
};

export const theme = EditorView.theme({
  "&": { color: "var(--ink)" },
  "&.cm-focused, .cm-content:focus-visible": { outline: "none" },
  ".cm-scroller": { overflow: "auto", borderRadius: "inherit", font: "inherit" },
  ".cm-content, .cm-gutter": { minHeight: "var(--editor-least)" },
  ".cm-content": { padding: "var(--editor-padding) 0", caretColor: "var(--ink)" },
  ".cm-content ::selection": { background: "var(--editor-selection)" },
  ".cm-line": { padding: "0 1em 0 0.7em" },
  ".cm-placeholder": { color: "var(--faint)" },

  ".cm-gutters": { zIndex: "1", border: "0", background: "var(--wash)", color: "var(--faint)" },
  ".editor-short & .cm-gutters": { display: "none !important" },
  ".cm-lineNumbers .cm-gutterElement": {
    minWidth: "var(--editor-gutter)",
    padding: "0 0.6em 0 0.3em",
    background: "var(--mark-wash)",
    color: "var(--mark)",
  },
  "&.cm-focused .cm-activeLineGutter": { color: "var(--mark, var(--ink))" },
  ".cm-lintRange": { paddingBottom: "0", background: "var(--mark-wash)" },
  "&.cm-focused .cm-matchingBracket": { outline: "1px solid var(--edge)", background: "none" },
  "&.cm-focused .cm-nonmatchingBracket": { background: "none" },

  ".cm-panels": { zIndex: "1", background: "var(--wash)", color: "inherit", font: TEXT },
  ".cm-panels-top": { borderBottom: BORDER, borderRadius: "inherit" },
  ".cm-panel.cm-search": { padding: "0.3rem 2rem 0.3rem 0.6rem" },
  ".cm-panel.cm-search .cm-textfield": { ...CONTROL, width: "min(12rem, 30%)", height: "auto" },
  ".cm-panel.cm-search .cm-button": { ...CONTROL, textTransform: "capitalize" },
  ".cm-panel.cm-search :is(label, [name=select])": { display: "none" },
  ".cm-textfield::placeholder": { color: "var(--faint)" },
  ".cm-panel.cm-search [name=close]": { top: "0.3rem", width: "1.6rem", height: "1.6rem" },
  ".cm-searchMatch": { outline: "1px solid var(--warning)", background: "var(--warning-wash)" },
  ".cm-searchMatch-selected": { outlineWidth: "2px" },

  ".cm-tooltip": {
    maxWidth: "min(38rem, 94vw)",
    border: "1px solid var(--edge)",
    borderRadius: "8px",
    background: "var(--card)",
    boxShadow: "0 4px 16px #0003",
    font: TEXT,
  },
  ".cm-tooltip-hover": { maxHeight: "24rem", overflow: "auto" },
  ".cm-tooltip-section:not(:first-child)": { borderTop: BORDER },
  ".cm-diagnostic": { margin: "0", padding: "0", border: "0", whiteSpace: "normal" },
  ".cm-diagnostic .mistake": { margin: "0" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": {
    maxHeight: "14rem",
    borderRadius: "inherit",
    fontFamily: "var(--mono)",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { display: "flex", padding: "0.25rem 0.6rem" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": {
    background: "var(--editor-selection)",
    color: "inherit",
  },
  ".cm-completionLabel": { flex: "1", overflow: "hidden", textOverflow: "ellipsis" },
  ".cm-completionMatchedText": { fontWeight: "700", textDecoration: "none" },
  ".cm-completionDetail": { marginLeft: "1.5em", color: "var(--faint)", font: TEXT },
  ".cm-tooltip.cm-completionInfo": { padding: "0", whiteSpace: "normal" },
  ".editor-card": { display: "grid", gap: "0.5rem", padding: "0.6rem 0.8rem" },
  ".editor-card > code": { fontWeight: "600" },
  ".editor-card > pre": { overflowX: "auto", lineHeight: "1.3" },
  ".editor-card > pre > span": { color: "var(--value)" },
});
