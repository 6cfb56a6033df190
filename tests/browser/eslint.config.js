import javascript from "@eslint/js";
import globals from "globals";

export default [
  javascript.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  { languageOptions: { globals: globals.browser } },
  { ignores: ["src/**", "web/page/**"], languageOptions: { globals: globals.node } },
  // See web/page/bundled.d.ts.
  {
    files: ["web/page/**"],
    languageOptions: { globals: { SHELL_HTML: false, WORKER_SOURCE: false } },
  },
];
